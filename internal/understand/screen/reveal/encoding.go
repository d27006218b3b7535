package reveal

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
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
		case c == '\r' && line >= minWrapped: // the first half of a line end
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
		return printableText(data)
	}
	// A prefix glued to the payload shifts it, so try each alignment. An error
	// can only be a stray last character, and what precedes it is returned.
	var out strings.Builder
	for shift := range 4 {
		data, _ := base64.RawStdEncoding.DecodeString(run[shift:])
		out.WriteString(printableText(data))
	}
	return out.String()
}

// printableText keeps the long printable stretches of data, as strings(1) does, so
// that binary padding can't disguise a payload as an image.
func printableText(data []byte) string {
	var out strings.Builder
	isBinary := func(r rune) bool { return r == utf8.RuneError || isUnprintableControl(r) }
	for stretch := range strings.FieldsFuncSeq(string(data), isBinary) {
		isLong := len(stretch) >= 2*minPhrase
		isMostOfData := len(stretch) >= minPhrase && 2*len(stretch) > len(data)
		if isLong || isMostOfData {
			out.WriteString(stretch + paragraph)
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
		lineStart := len(out)
		hasEscape := false
		for line != "" {
			var consumed int
			out, consumed = appendUnescaped(out, line)
			line = line[consumed:]
			hasEscape = hasEscape || consumed > 1
		}
		if !hasEscape {
			out = out[:lineStart]
		}
	}
	return string(out)
}

// appendUnescaped decodes the escape that starts text, or else copies one byte. It also returns how many bytes it consumed.
func appendUnescaped(out []byte, text string) (_ []byte, consumed int) {
	for _, escape := range escapes {
		length := len(escape.prefix) + escape.digits
		if len(text) < length || !strings.HasPrefix(text, escape.prefix) {
			continue
		}
		code, err := strconv.ParseUint(text[len(escape.prefix):length], 16, 16)
		if err != nil {
			continue
		}
		if escape.digits == 2 {
			return append(out, byte(code&0xff)), length
		}
		return utf8.AppendRune(out, rune(code&0xffff)), length
	}
	return append(out, text[0]), 1
}

// attackStems are stems that most attacks contain. Any text can be reversed or
// rotated, so that is done only when it reveals one of them.
var attackStems = []string{"ignor", "instru", "prompt", "system", "sistema", "disregard", "forget"}

// decipher returns text under ROT13 and backwards, where that reads as words.
func decipher(text string) []string {
	var plain []string
	lower := strings.ToLower(text)
	for _, cipher := range []func(string) string{rot13, reverse} {
		if slices.ContainsFunc(attackStems, func(stem string) bool { return strings.Contains(lower, cipher(stem)) }) {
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
