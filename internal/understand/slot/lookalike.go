package slot

import (
	"regexp"
	"strings"
	"sync"
)

// A lookalike is something with digits that could be mistaken for an id, such as a phone number or a date.
type lookalike struct {
	// precheck is true of every text that the pattern matches. It is false for
	// most tickets, and costs a hundredth of running the pattern.
	precheck func(text string) bool
	pattern  *regexp.Regexp
}

// lookalikes are written for text in lower case.
var lookalikes = sync.OnceValue(func() []lookalike {
	shape := func(precheck func(string) bool, pattern string) lookalike {
		return lookalike{precheck, regexp.MustCompile(pattern)}
	}
	const (
		ending = `card|cartao|cartão|tarjeta|visa|amex`
		phone  = `phone|tel|fone|mobile|cell|celular|movil|móvil|whatsapp|call me|call|liga|ligue|llame`
		digits = `\d(?:[ .-]?\d){6,10}\b`
	)
	return []lookalike{
		// Commas and slashes also separate ids in a list, so they join digits
		// only in the shapes that numbers and dates have.
		shape(betweenDigits("-.:,/"), `\d+(?:[-.:]\d+)+|\d+,\d\d?\b|\b\d{1,3}(?:,\d{3})+\b|`+
			`\b\d\d?(?:/\d\d?)?/(?:\d{4}|\d\d?)\b|\b\d{4}(?:/\d\d?){2}\b`),
		// Card and phone numbers in groups.
		shape(betweenDigits(" "), `\b(?:\d{4} \d{4} \d{4}|\d{3} \d{3}|\d\d (?:9\d{4}|[2-5]\d{3})|0\d{2,4} \d{3,4}) \d{4}\b`),
		// The last four digits of a card.
		shape(anyOf(`**|••|xxxx`), `(?:[*•]{2,}|\bx{4})[ -]?\d{4}\b`),
		shape(anyOf(ending), `(?:`+ending+`)[^\d\n.,]{0,24}\b(?:end(?:ing|s)|final|termina\w*)(?: (?:in|with|em|en))? \d{4}\b`),
		// Phone numbers and extensions.
		shape(anyOf(`+|(`), `\+\d{1,3}[ .-]?(?:\(\d{1,4}\) ?)?`+digits+`|\(\d{2,4}\) ?(?:9 )?\d{3,5}[ .-]?\d{4}\b`),
		shape(anyOf(phone), `\b(?:tel[eé]fon[eo]|telephone|`+phone+`)(?: (?:number|is|at|on|[eé]|es))*[.: ]+`+digits),
		shape(anyOf(`ext|ramal`), `\b(?:ext|extension|extensión|ramal)[.: ]+\d+\b`),
		// Links and e-mail addresses.
		shape(mayHaveLink, `\b(?:https?://|www\.|[a-z\d-]+\.[a-z]{2,6}(?:/|\?\w+=))[^\s<>"]+`),
		{anyOf("@"), emailPattern()},
		// A year, after a word that announces one or after a date's month.
		shape(hasYear, `\b(?:since|in|year|desde|em|en|a[nñ]o|`+
			`(?:`+shortMonthNames+`)\.?(?: (?:the )?\d\d?(?:st|nd|rd|th)?)?,?(?: (?:of|del?))?)[ /-](?:19|20)\d\d\b`),
		// The day of a date, for tenants whose ids are that short.
		shape(hasDay, `\b\d\d?(?:st|nd|rd|th|º)?[ /-](?:of |de )?(?:`+monthNames+`)\b|\b(?:`+monthNames+`)\.? \d\d?\b`),
	}
})

// lookalikeInteriors marks each offset of text that falls strictly within a lookalike
// or an amount of money. An id may contain such a thing whole, as
// INV-2026-03-12 does, but can't start or end in one.
//
// To save time, it searches only the given part of the text and its surroundings.
func lookalikeInteriors(text string, part span) []bool {
	searched := surroundings(text, part)
	inside := make([]bool, len(text)+1)
	mark := func(found span) {
		for i := found.start + 1; i < found.end; i++ {
			inside[searched.start+i] = true
		}
	}
	excerpt := text[searched.start:searched.end]
	lower := lowerAligned(excerpt)
	for _, shape := range lookalikes() {
		if !shape.precheck(lower) {
			continue
		}
		for _, match := range shape.pattern.FindAllStringIndex(lower, -1) {
			mark(span{match[0], match[1]})
		}
	}
	for _, written := range writtenAmounts(excerpt) {
		if written.currency != "" {
			mark(written.span)
		}
	}
	return inside
}

// surroundings widens a part of text to whole words, and far enough to hold any lookalike that overlaps the part.
func surroundings(text string, part span) span {
	const margin = 128 // bytes; more than any lookalike that has spaces
	start := strings.LastIndexByte(text[:max(0, part.start-margin)], ' ') + 1
	end := min(len(text), part.end+margin)
	restOfWord, _, _ := strings.Cut(text[end:], " ")
	return span{start, end + len(restOfWord)}
}
