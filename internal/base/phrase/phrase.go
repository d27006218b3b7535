// Package phrase finds whole words and phrases in a text, whatever its case, accents and punctuation.
package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Folded is a text with one space around each word.
type Folded string

// Fold prepares a text for searching.
func Fold(text string) Folded {
	folded := append(make([]byte, 0, len(text)+2), ' ')
	for _, r := range norm.NFD.String(text) {
		switch {
		case 'a' <= r && r <= 'z': // most of any text
			folded = append(folded, byte(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Cf):
		case folded[len(folded)-1] != ' ':
			folded = append(folded, ' ')
		}
	}
	if len(folded) == 1 || folded[len(folded)-1] != ' ' {
		folded = append(folded, ' ')
	}
	return Folded(folded)
}

// Words returns the text's words.
func (f Folded) Words() []string { return strings.Fields(string(f)) }

// Has reports whether the text holds any of the phrases.
func (f Folded) Has(phrases List) bool {
	return slices.ContainsFunc(phrases, f.holds)
}

// holds first looks without the leading space, because a search stops at every byte that could begin a match.
func (f Folded) holds(p Folded) bool {
	return strings.Contains(string(f), string(p[1:])) && strings.Contains(string(f), string(p))
}

// Without returns the text less the phrases, of which the longest go first.
func (f Folded) Without(lists ...List) Folded {
	phrases := slices.Concat(lists...)
	slices.SortFunc(phrases, func(a, b Folded) int { return len(b) - len(a) })
	for _, p := range phrases {
		for range 2 { // neighbours share a space, so one pass takes every other
			if !f.holds(p) {
				break
			}
			f = Folded(strings.ReplaceAll(string(f), string(p), " "))
		}
	}
	return f
}

// A List holds phrases.
type List []Folded

// Split reads phrases that have commas or line ends between them.
func Split(text string) (phrases List) {
	for p := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		if folded := Fold(p); strings.TrimSpace(string(folded)) != "" {
			phrases = append(phrases, folded)
		}
	}
	return phrases
}

// Pairs returns each first phrase followed by each second.
func Pairs(firsts, seconds string) (phrases List) {
	endings := Split(seconds)
	for _, first := range Split(firsts) {
		for _, second := range endings {
			phrases = append(phrases, first+second[1:])
		}
	}
	return phrases
}
