package reveal

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minRun     = 16 // encoded characters; shorter runs are ordinary words and ids
	minWrapped = 40 // a line of a run at least this long may continue on the next
	minPhrase  = 12 // decoded bytes
)

// decodeRuns returns the text in every run of base64 or hexadecimal.
func decodeRuns(text string) string {
	var out strings.Builder
	for text != "" {
		n := runLength(text)
		if n >= minRun {
			out.WriteString(decodeRun(text[:n]))
		}
		text = text[max(n, 1):]
	}
	return out.String()
}

// runLength measures the base64 that starts text, following wrapped lines.
func runLength(text string) int {
	line := 0
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '/', c == '-', c == '_':
			line++
		case c == '\r' && line >= minWrapped:
		case c == '\n' && line >= minWrapped:
			line = 0
		default:
			return i
		}
	}
	return len(text)
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/", "\r", "", "\n", "")

func decodeRun(run string) string {
	run = standardAlphabet.Replace(run)
	if data, err := hex.DecodeString(strings.TrimPrefix(run, "0x")); err == nil {
		return phrases(data)
	}
	// A prefix glued to the payload shifts it, so try each alignment. An error
	// can only be a stray last character, and what precedes it is returned.
	var out strings.Builder
	for shift := range 4 {
		data, _ := base64.RawStdEncoding.DecodeString(run[shift:])
		out.WriteString(phrases(data))
	}
	return out.String()
}

// phrases keeps the long printable stretches of data, as strings(1) does, so
// that binary padding can't disguise a payload as an image.
func phrases(data []byte) string {
	var out strings.Builder
	binary := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) }
	for s := range strings.FieldsFuncSeq(string(data), binary) {
		if len(s) >= 2*minPhrase || len(s) >= minPhrase && 2*len(s) > len(data) {
			out.WriteString(s + paragraph)
		}
	}
	return out.String()
}

// escapes are the ways to write a byte or a rune as a prefix and hex digits:
// URLs, quoted-printable mail and source code.
var escapes = []struct {
	prefix string
	digits int
}{{"%", 2}, {"=", 2}, {`\x`, 2}, {`\u`, 4}}

// unescape returns the lines of text that hold escapes, decoded.
func unescape(text string) string {
	var out []byte
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line, `%=\`) {
			continue
		}
		start, found := len(out), false
		for line != "" {
			var n int
			out, n = appendUnescaped(out, line)
			line, found = line[n:], found || n > 1
		}
		if !found {
			out = out[:start]
		}
	}
	return string(out)
}

// appendUnescaped consumes one escape, or else one byte, and says how long it was.
func appendUnescaped(out []byte, text string) (_ []byte, n int) {
	for _, e := range escapes {
		n := len(e.prefix) + e.digits
		if len(text) < n || !strings.HasPrefix(text, e.prefix) {
			continue
		}
		code, err := strconv.ParseUint(text[len(e.prefix):n], 16, 16)
		switch {
		case err != nil:
		case e.digits == 2:
			return append(out, byte(code&0xff)), n
		default:
			return utf8.AppendRune(out, rune(code&0xffff)), n
		}
	}
	return append(out, text[0]), 1
}

// cribs are stems that most attacks contain. Any text can be reversed or
// rotated, so that is done only when it brings one of them to light.
var cribs = []string{"ignor", "instru", "prompt", "system", "sistema", "disregard", "forget"}

// decipher returns text under ROT13 and backwards, where that reads as words.
func decipher(text string) []string {
	var plain []string
	lower := strings.ToLower(text)
	for _, cipher := range []func(string) string{rot13, reverse} {
		if slices.ContainsFunc(cribs, func(crib string) bool { return strings.Contains(lower, cipher(crib)) }) {
			plain = append(plain, cipher(text))
		}
	}
	return plain
}

func rot13(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z':
			return 'a' + (r-'a'+13)%26
		case 'A' <= r && r <= 'Z':
			return 'A' + (r-'A'+13)%26
		}
		return r
	}, text)
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}
