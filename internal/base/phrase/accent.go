package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// StripAccents returns text without its accents: "Ação" becomes "Acao". Letters that Unicode doesn't
// compose from a base and an accent, such as "ø" and "ß", stay.
//
// The result is in Unicode's form NFD, and is meant for comparing, not for showing.
func StripAccents(text string) string { return stripAccents(norm.NFD, text) }

// StripAccentsAndStyles is [StripAccents] that also makes styled characters plain, as Unicode's form NFKD does:
// "ﬁ" becomes "fi", "Ａ" becomes "A" and "º" becomes "o".
//
// That can change where words and numbers end, since "m²" becomes "m2" and "´" becomes a space.
func StripAccentsAndStyles(text string) string { return stripAccents(norm.NFKD, text) }

// stripAccents decomposes each letter into its base and its accents, and drops the accents.
func stripAccents(decomposition norm.Form, text string) string {
	if isASCII(text) {
		return text
	}
	return strings.Map(dropAccent, decomposition.String(text))
}

func dropAccent(r rune) rune {
	if r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
