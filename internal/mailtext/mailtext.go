// Package mailtext separates what a person newly wrote in a message from the
// markup, quoted history and signature around it, and tells people's mail from
// robots'.
//
// Its rules are guesses about mail programs' habits in English, Portuguese and
// Spanish. They help to understand a ticket, and protect nothing: a sender
// chooses what they remove, so anything that screens text must read the whole
// body.
package mailtext

import (
	"strings"
	"unicode"
)

// alternative separates the two forms of one message within a body.
const alternative = "\n\n<!-- text/html -->\n"

// Body joins a mail's plain and HTML parts, either of which may be empty, into
// one ticket body. Nothing of either is lost. NewText reads the plain part,
// unless that is blank or only points to the HTML.
func Body(plain, html string) string {
	plain, html = strings.TrimSpace(plain), strings.TrimSpace(html)
	if html == "" || plain == "" && isHTML(html) {
		return plain + html
	}
	return plain + alternative + html
}

// NewText returns what the sender of body newly wrote: its visible text without
// quoted history or signature. The result is empty only if body has no visible
// text outside quotes and the lines that introduce them. It takes time linear
// in the length of body.
func NewText(body string) string {
	body = strings.ReplaceAll(strings.ToValidUTF8(body, "\uFFFD"), "\r\n", "\n")
	plain, html, both := strings.Cut(body, alternative)
	if isHTML(plain) {
		plain = visibleText(plain)
	}
	text := newLines(plain)
	if both && (text == "" || pointsToHTML(text)) {
		if rich := newLines(visibleText(html)); rich != "" {
			return rich
		}
	}
	return text
}

// pointsToHTML spots a plain part like "Please view this message in HTML."
func pointsToHTML(text string) bool {
	return len(text) < 160 && strings.Contains(text, "HTML")
}

// newLines removes as much as it can while leaving something. A message that is
// all signature, or forwarded without comment, is still the sender's request.
func newLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimFunc(line, isBlank)
	}
	own, enclosed := withoutHistory(lines)
	if s := join(withoutSignature(own)); s != "" {
		return s
	}
	if s := join(own); s != "" {
		return s
	}
	return join(enclosed)
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF'
}

// join writes the lines that aren't quoted, with at most one blank line
// between two of them.
func join(lines []string) string {
	var b strings.Builder
	gap := "\n"
	for _, line := range lines {
		if line == "" || isQuoted(line) {
			gap = "\n\n"
			continue
		}
		if b.Len() > 0 {
			b.WriteString(gap)
		}
		b.WriteString(line)
		gap = "\n"
	}
	return b.String()
}
