package embedding

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Number is the word that stands for every number, so that one order id means
// the same as another.
const Number = "0"

// Words splits text into lower-case words without accents or apostrophes:
// "Não, don't!" gives "nao" and "dont". Punctuation is dropped, and each number,
// date or amount becomes [Number].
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

// fold removes the differences that hurried typing makes.
func fold(text string) string {
	if strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r == '\'' || r == '`' }) < 0 {
		return strings.ToLower(text)
	}
	// Apostrophes go first, because decomposition turns ´ into a space.
	text = strings.Map(func(r rune) rune {
		switch r {
		case '\'', '`', '‘', '’', 'ʼ', '´':
			return -1
		}
		return r
	}, text)
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.In(r, unicode.M, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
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
