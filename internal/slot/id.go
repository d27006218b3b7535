package slot

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"sync"
)

func idScanner(pattern string) (scanner, error) {
	if pattern == "" {
		return nil, errors.New(`an id slot needs a pattern, such as pattern: '\b\d{4}\b'`)
	}
	re, err := regexp.Compile(pattern)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: write the pattern in RE2 syntax, which has no look-around or back-references", err)
	case strings.Contains(pattern, "\b"):
		return nil, errors.New(`the pattern has a backspace, which is how YAML reads \b in double quotes: use single quotes`)
	case re.MatchString(""):
		return nil, fmt.Errorf("the pattern %#q matches empty text: require a character, with + in place of *", pattern)
	}
	return func(text string, _ Context) iter.Seq[string] {
		return func(yield func(string) bool) {
			matches := re.FindAllStringSubmatchIndex(text, -1)
			if matches == nil {
				return
			}
			inside := lookalikeInteriors(text)
			for _, m := range matches {
				s := valueOf(m)
				if s.start == s.end || s.splitsNumber(text) || inside[s.start] || inside[s.end] {
					continue
				}
				if !yield(text[s.start:s.end]) {
					return
				}
			}
		}
	}, nil
}

// valueOf returns the first group of a match that isn't empty, or the match.
func valueOf(m []int) span {
	for i := 2; i < len(m); i += 2 {
		if m[i] < m[i+1] {
			return span{m[i], m[i+1]}
		}
	}
	return span{m[0], m[1]}
}

// lookalikeInteriors marks each offset that falls strictly within something
// that has digits but is no id. An id may contain such a thing whole, as
// INV-2026-03-12 does, but can't start or end in one.
func lookalikeInteriors(text string) []bool {
	inside := make([]bool, len(text)+1)
	mark := func(s span) {
		for i := s.start + 1; i < s.end; i++ {
			inside[i] = true
		}
	}
	for _, re := range append(lookalikes(), emailPattern()) {
		for _, m := range re.FindAllStringIndex(text, -1) {
			mark(span{m[0], m[1]})
		}
	}
	for _, d := range writtenDates(text) {
		mark(d.span)
	}
	for _, a := range writtenAmounts(text) {
		if a.currency != "" {
			mark(a.span)
		}
	}
	return inside
}

var lookalikes = sync.OnceValue(func() []*regexp.Regexp {
	const (
		// Commas and slashes also separate ids in a list, so they join digits
		// only in the shapes that numbers and dates have.
		number = `\d+(?:[-.:]\d+)+|\d+,\d{1,2}\b|\b\d{1,3}(?:,\d{3})+\b|\b\d{1,2}/(?:\d{1,2}/)?\d{4}\b`
		card   = `\b\d{4}(?: \d{4}){3}\b|(?:[*•]{2,}|\bx{4})[ -]?\d{4}\b|` +
			`\b(?:card|cart[aã]o|tarjeta|visa|mastercard|amex)\b[^\d\n.,]{0,24}` +
			`\b(?:end(?:ing|s)|final|termina\w*)(?: (?:in|with|em|en))? \d{4}\b`
		phone = `\+\d{1,3}[ .-]?(?:\(\d{1,4}\) ?)?\d(?:[ .-]?\d){6,10}\b|` +
			`\(\d{2,4}\) ?(?:9 )?\d{3,5}[ .-]?\d{4}\b|` +
			`\b(?:\d{3} \d{3}|(?:\d\d )?9\d{4}|0\d{2,4} \d{3,4}) \d{4}\b|` +
			`\b(?:phone|tel|tel[eé]fon[eo]|fone|mobile|cell|celular|m[oó]vil|whatsapp|call me)` +
			`(?: (?:number|is|at|on|[eé]|es))*[.: ]+\d(?:[ .-]?\d){6,10}\b`
		url  = `\b(?:https?://|www\.|[a-z\d-]+\.[a-z]{2,6}/)[^\s<>"]+`
		year = `\b(?:since|in|year|desde|em|en|a[nñ]o|(?:` + monthNames + `)\.?(?: (?:of|del?))?)[ /-](?:19|20)\d\d\b`
	)
	// Separate expressions, since their matches may overlap.
	return []*regexp.Regexp{
		regexp.MustCompile(number),
		regexp.MustCompile(`(?i)` + card + `|` + phone),
		regexp.MustCompile(`(?i)` + url + `|` + year),
	}
})
