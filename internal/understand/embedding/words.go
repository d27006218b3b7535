package embedding

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/base/phrase"
)

// Number is the word that stands for every number, so that one order id means
// the same as another.
const Number = "0"

// Words splits text into lower-case words without accents or apostrophes:
// "Não, don't!" gives "nao" and "dont". Punctuation is dropped, and each number,
// date or amount becomes [Number].
//
// The table was trained on what train/embedding/text.py makes of a text, so the two must stay alike.
func Words(text string) []string {
	words := make([]string, 0, len(text)/4+1)
	for rest := fold(text); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsLetter(r):
			size = len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsLetter))
			words = append(words, rest[:size])
		case unicode.IsDigit(r):
			size = len(rest) - len(skipNumber(rest))
			words = append(words, Number)
		}
		rest = rest[size:]
	}
	return words
}

// fold returns text in lower case, without apostrophes, accents, other marks or invisible characters.
func fold(text string) string {
	needsMoreThanLowering := func(r rune) bool { return r >= utf8.RuneSelf || r == '\'' || r == '`' }
	if !strings.ContainsFunc(text, needsMoreThanLowering) {
		return strings.ToLower(text)
	}
	// Apostrophes go first, because the next step would turn ´ into a space.
	text = strings.Map(dropApostrophe, text)
	text = phrase.StripAccentsAndStyles(text)
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Mc, unicode.Me, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func dropApostrophe(r rune) rune {
	switch r {
	case '\'', '`', '‘', '’', 'ʼ', '´':
		return -1
	}
	return r
}

// skipNumber returns what follows the digits at the start of s, and the
// separators between them.
func skipNumber(s string) string {
	for {
		s = strings.TrimLeftFunc(s, unicode.IsDigit)
		if s == "" || !strings.ContainsRune(".,:/-", rune(s[0])) {
			return s
		}
		if next, _ := utf8.DecodeRuneInString(s[1:]); !unicode.IsDigit(next) {
			return s
		}
		s = s[1:]
	}
}
