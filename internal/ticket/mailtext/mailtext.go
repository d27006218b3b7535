// Package mailtext separates what a person newly wrote in a message from the markup, history and signature around it,
// and tells a person's mail from automated mail.
//
// History is the earlier mail that a reply quotes or a forward encloses. An attribution is the line that introduces it,
// such as "On Monday, Ana wrote:". The new text is what is left without markup, history and signature.
//
// The rules are guesses about mail programs' habits in English, Portuguese and Spanish. They help to understand a ticket,
// and protect nothing: a sender chooses what they remove, so the injection screen must read Body.Joined instead.
package mailtext

import (
	"strings"
	"unicode"
)

// A Body is the content of one message. Either part may be empty.
type Body struct {
	// Text is a mail's plain part. A ticket system that has only one form of a message puts it here, even if it is HTML.
	Text string
	// HTML is a mail's HTML part. It is read as the message only if Text is blank or just points to it.
	HTML string
}

// A Source is a protobuf message that has a body: a Ticket or an UntrustedInput.
type Source interface {
	GetBody() string
	GetHtmlPart() string
}

// BodyOf returns both parts of a source's body.
func BodyOf(source Source) Body {
	return Body{Text: source.GetBody(), HTML: source.GetHtmlPart()}
}

// NewText returns what the sender of body newly wrote: its visible text without history or signature. The result is
// empty only if body has no visible text outside quotes and attributions. It takes time linear in the length of body.
func NewText(body Body) string { return Read(body).Text }

// A Message is the new text, together with those of the sender's own words that the new text leaves out.
type Message struct {
	Text string
	// Signature holds the lines that were taken for the sender's name and details. They may really be part of the request.
	Signature []string
	// Forwarded is set if the sender added nothing, so that Text is the message that they enclosed.
	Forwarded bool
}

// Read is NewText for a caller that must know of every word.
func Read(body Body) Message {
	plain, html := readableParts(body)
	message := readPlain(plain)
	if html != "" && (message.Text == "" || pointsToHTML(message.Text)) {
		if fromHTML := readPlain(visibleText(html)); fromHTML.Text != "" {
			return fromHTML
		}
	}
	return message
}

// Visible returns all that a person would see of body, history and signature included.
func Visible(body Body) string {
	plain, html := readableParts(body)
	plain = strings.TrimSpace(plain)
	if html != "" && (plain == "" || pointsToHTML(plain)) {
		return strings.TrimSpace(plain + "\n" + visibleText(html))
	}
	return plain
}

// readableParts returns a body's first part as plain text, and the source of its HTML part.
func readableParts(body Body) (plain, html string) {
	tidy := func(text string) string {
		return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")
	}
	body = splitJoined(Body{Text: tidy(body.Text), HTML: tidy(body.HTML)})
	if isHTML(body.Text) {
		return visibleText(body.Text), body.HTML
	}
	return body.Text, body.HTML
}

// pointsToHTML spots a plain part like "Please view this message in HTML."
func pointsToHTML(text string) bool {
	return len(text) < 160 && strings.Contains(text, "HTML")
}

// readPlain removes as much as it can while leaving something. A message that is
// all signature, or forwarded without comment, is still the sender's request.
func readPlain(text string) Message {
	lines := strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimFunc(line, isBlank)
	}
	own, enclosed := withoutHistory(lines)
	unsigned := withoutSignature(own)
	if kept := joinUnquoted(unsigned); kept != "" {
		return Message{Text: kept, Signature: signature(own, unsigned)}
	}
	if kept := joinUnquoted(own); kept != "" {
		return Message{Text: kept}
	}
	return Message{Text: joinUnquoted(enclosed), Forwarded: true}
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF'
}

// joinUnquoted writes the lines that aren't quoted, with at most one blank line
// between two of them.
func joinUnquoted(lines []string) string {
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
