// Package phrase finds whole words and phrases in a text, whatever its case, accents and punctuation.
package phrase

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Folded is a text with one space around each word.
type Folded string

// Fold prepares a text for searching.
func Fold(text string) Folded {
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		default:
			return ' '
		}
	}, norm.NFD.String(text))
	return Folded(" " + strings.Join(strings.Fields(plain), " ") + " ")
}

// Words returns the text's words.
func (f Folded) Words() []string { return strings.Fields(string(f)) }

// Has reports whether the text holds any of the phrases.
func (f Folded) Has(phrases List) bool {
	return slices.ContainsFunc(phrases, func(p Folded) bool { return strings.Contains(string(f), string(p)) })
}

// Without returns the text less the phrases, of which the longest go first.
func (f Folded) Without(lists ...List) Folded {
	phrases, text := slices.Concat(lists...), string(f)
	slices.SortFunc(phrases, func(a, b Folded) int { return len(b) - len(a) })
	for _, p := range phrases {
		for range 2 { // neighbours share a space, so one pass takes every other
			text = strings.ReplaceAll(text, string(p), " ")
		}
	}
	return Folded(text)
}

// A List holds phrases.
type List []Folded

// Split reads phrases that have commas or line ends between them.
func Split(text string) (phrases List) {
	for p := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		if folded := Fold(p); len(folded.Words()) > 0 {
			phrases = append(phrases, folded)
		}
	}
	return phrases
}

// Pairs returns each first phrase followed by each second.
func Pairs(firsts, seconds string) (phrases List) {
	for _, first := range Split(firsts) {
		for _, second := range Split(seconds) {
			phrases = append(phrases, first+second[1:])
		}
	}
	return phrases
}
