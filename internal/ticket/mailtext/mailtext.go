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
func NewText(body string) string { return Read(body).Text }

// A Message is what NewText finds, together with what it leaves out of the sender's own words.
type Message struct {
	Text string
	// Signature holds the lines that were taken for the sender's name and details. They may be an afterthought.
	Signature []string
	// Forwarded is set if the sender added nothing, so that Text is what they enclosed.
	Forwarded bool
}

// Read is NewText for a caller that must know of every word.
func Read(body string) Message {
	plain, html, both := parts(body)
	m := newLines(plain)
	if both && (m.Text == "" || pointsToHTML(m.Text)) {
		if rich := newLines(visibleText(html)); rich.Text != "" {
			return rich
		}
	}
	return m
}

// Visible returns all that a person would see of body, history and signature included.
func Visible(body string) string {
	plain, html, both := parts(body)
	if plain = strings.TrimSpace(plain); both && (plain == "" || pointsToHTML(plain)) {
		return strings.TrimSpace(plain + "\n" + visibleText(html))
	}
	return plain
}

// parts returns the first form of a body as plain text, and the source of its second form if it has both.
func parts(body string) (plain, html string, both bool) {
	body = strings.ReplaceAll(strings.ToValidUTF8(body, "\uFFFD"), "\r\n", "\n")
	plain, html, both = strings.Cut(body, alternative)
	if isHTML(plain) {
		plain = visibleText(plain)
	}
	return plain, html, both
}

// pointsToHTML spots a plain part like "Please view this message in HTML."
func pointsToHTML(text string) bool {
	return len(text) < 160 && strings.Contains(text, "HTML")
}

// newLines removes as much as it can while leaving something. A message that is
// all signature, or forwarded without comment, is still the sender's request.
func newLines(text string) Message {
	lines := strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimFunc(line, isBlank)
	}
	own, enclosed := withoutHistory(lines)
	unsigned := withoutSignature(own)
	if s := join(unsigned); s != "" {
		return Message{Text: s, Signature: signature(own, unsigned)}
	}
	if s := join(own); s != "" {
		return Message{Text: s}
	}
	return Message{Text: join(enclosed), Forwarded: true}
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
