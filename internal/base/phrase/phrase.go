// Package phrase finds whole words and phrases in a text, whatever its case, accents and punctuation.
//
// To fold a text is to remove those differences: "Não, DON'T!" folds to " nao don t ". A phrase is one or more words,
// folded likewise. Code that splits words in its own way can still use [StripAccents].
package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Folded is a text in lower case, without accents or punctuation, and with one space before and after each word.
// The spaces make a search for " man " match only the whole word, and not "human".
type Folded string

// Fold prepares a text for searching.
func Fold(text string) Folded {
	folded := append(make([]byte, 0, len(text)+2), ' ')
	for _, r := range StripAccents(text) {
		switch {
		case 'a' <= r && r <= 'z': // most of any text
			folded = append(folded, byte(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		case r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r):
			// An invisible character, such as a soft hyphen, doesn't end a word.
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
	return slices.ContainsFunc(phrases, f.contains)
}

// contains first searches without the phrase's leading space. That rules most texts out faster,
// because a search that starts with a space has to stop at every word.
func (f Folded) contains(p Folded) bool {
	return strings.Contains(string(f), string(p[1:])) && strings.Contains(string(f), string(p))
}

// Without returns the text with the phrases removed. Longer phrases are removed first, so "thank you" goes before "thank".
func (f Folded) Without(lists ...List) Folded {
	phrases := slices.Concat(lists...)
	slices.SortFunc(phrases, func(a, b Folded) int { return len(b) - len(a) })
	for _, p := range phrases {
		for range 2 { // adjacent repeats share a space, so one pass removes only every other repeat
			if !f.contains(p) {
				break
			}
			f = Folded(strings.ReplaceAll(string(f), string(p), " "))
		}
	}
	return f
}

// A List holds phrases.
type List []Folded

// Split returns the phrases of a list that has commas or line ends between them.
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
