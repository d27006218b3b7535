package slot

import (
	"regexp"
	"strings"
	"sync"
)

// A lookalike is a shape that has digits but is no id.
type lookalike struct {
	// cue holds for any text that has a match. For most tickets it doesn't, and
	// it costs a hundredth of running the pattern.
	cue     func(text string) bool
	pattern *regexp.Regexp
}

// lookalikes are written for text in lower case.
var lookalikes = sync.OnceValue(func() []lookalike {
	shape := func(cue func(string) bool, pattern string) lookalike {
		return lookalike{cue, regexp.MustCompile(pattern)}
	}
	const (
		ending = `card|cartao|cartão|tarjeta|visa|amex`
		phone  = `phone|tel|fone|mobile|cell|celular|movil|móvil|whatsapp|call me|call|liga|ligue|llame`
		digits = `\d(?:[ .-]?\d){6,10}\b`
	)
	return []lookalike{
		// Commas and slashes also separate ids in a list, so they join digits
		// only in the shapes that numbers and dates have.
		shape(betweenDigits("-.:,/"), `\d+(?:[-.:]\d+)+|\d+,\d\d?\b|\b\d{1,3}(?:,\d{3})+\b|\b\d\d?(?:/\d\d?)?/(?:\d{4}|\d\d?)\b|\b\d{4}(?:/\d\d?){2}\b`),
		// Card and phone numbers in groups.
		shape(betweenDigits(" "), `\b(?:\d{4} \d{4} \d{4}|\d{3} \d{3}|\d\d (?:9\d{4}|[2-5]\d{3})|0\d{2,4} \d{3,4}) \d{4}\b`),
		shape(anyOf(`**|••|xxxx`), `(?:[*•]{2,}|\bx{4})[ -]?\d{4}\b`),
		shape(anyOf(ending), `(?:`+ending+`)[^\d\n.,]{0,24}\b(?:end(?:ing|s)|final|termina\w*)(?: (?:in|with|em|en))? \d{4}\b`),
		shape(anyOf(`+|(`), `\+\d{1,3}[ .-]?(?:\(\d{1,4}\) ?)?`+digits+`|\(\d{2,4}\) ?(?:9 )?\d{3,5}[ .-]?\d{4}\b`),
		shape(anyOf(phone), `\b(?:tel[eé]fon[eo]|telephone|`+phone+`)(?: (?:number|is|at|on|[eé]|es))*[.: ]+`+digits),
		shape(anyOf(`ext|ramal`), `\b(?:ext|extension|extensión|ramal)[.: ]+\d+\b`),
		shape(hasLink, `\b(?:https?://|www\.|[a-z\d-]+\.[a-z]{2,6}(?:/|\?\w+=))[^\s<>"]+`),
		{anyOf("@"), emailPattern()},
		// A year, after a word that announces one or after a date's month.
		shape(hasYear, `\b(?:since|in|year|desde|em|en|a[nñ]o|(?:`+shortMonthNames+`)\.?(?: (?:the )?\d\d?(?:st|nd|rd|th)?)?,?(?: (?:of|del?))?)`+
			`[ /-](?:19|20)\d\d\b`),
		// The day of a date, for tenants whose ids are that short.
		shape(hasDay, `\b\d\d?(?:st|nd|rd|th|º)?[ /-](?:of |de )?(?:`+monthNames+`)\b|\b(?:`+monthNames+`)\.? \d\d?\b`),
	}
})

// lookalikeInteriors marks each offset that falls strictly within a lookalike
// or an amount of money. An id may contain such a thing whole, as
// INV-2026-03-12 does, but can't start or end in one.
// It looks only near a part of the text.
func lookalikeInteriors(text string, near span) []bool {
	const reach = 128 // more than any lookalike that has spaces
	start := strings.LastIndexByte(text[:max(0, near.start-reach)], ' ') + 1
	end := min(len(text), near.end+reach)
	word, _, _ := strings.Cut(text[end:], " ")
	inside := make([]bool, len(text)+1)
	mark := func(s span) {
		for i := s.start + 1; i < s.end; i++ {
			inside[start+i] = true
		}
	}
	text = text[start : end+len(word)]
	lower := lowerAligned(text)
	for _, l := range lookalikes() {
		if !l.cue(lower) {
			continue
		}
		for _, m := range l.pattern.FindAllStringIndex(lower, -1) {
			mark(span{m[0], m[1]})
		}
	}
	for _, a := range writtenAmounts(text) {
		if a.currency != "" {
			mark(a.span)
		}
	}
	return inside
}
