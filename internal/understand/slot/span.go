package slot

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A span is the part text[start:end] of some text.
type span struct{ start, end int }

// splitsNumber reports whether a run of digits continues past an end of s.
func (s span) splitsNumber(text string) bool {
	atStart := digitAt(text, s.start-1) && digitAt(text, s.start)
	atEnd := digitAt(text, s.end-1) && digitAt(text, s.end)
	return atStart || atEnd
}

// joinsMoreDigits reports whether one of the marks joins s to more digits, as the
// dots do in 10.1.12.2026.
func (s span) joinsMoreDigits(text, marks string) bool {
	before := digitAt(text, s.start-2) && strings.IndexByte(marks, text[s.start-1]) >= 0
	after := digitAt(text, s.end+1) && strings.IndexByte(marks, text[s.end]) >= 0
	return before || after
}

// lowerAligned lowers the letters that keep their width in bytes, so that a
// span of the result is the same span of text, which must be valid UTF-8.
func lowerAligned(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}

func digitAt(text string, i int) bool {
	return 0 <= i && i < len(text) && '0' <= text[i] && text[i] <= '9'
}

func startsWithLetter(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLetter(r)
}

func endsWithLetter(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return unicode.IsLetter(r)
}
