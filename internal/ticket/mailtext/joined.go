package mailtext

import "strings"

// This file is all that knows the joined form: a mail's two parts in one string, with a marker between them.
// Releases without Ticket.html_part kept every mail that way, so bus records, queued messages, the audit log, backups
// and users' own files hold such bodies. They stay joined in Body.Text, and are split only to be read.

const htmlMarker = "\n\n<!-- text/html -->\n"

// Joined returns every byte of both parts as one string. It is for whatever must cover the whole body without reading
// it as a mail: the injection screen, the size limit, digests and the audit log.
//
// The result must never change. Stored digests were made from it, and a mail that is sent again must match its own.
func (b Body) Joined() string {
	if b.HTML == "" {
		return b.Text
	}
	if b.Text == "" && isHTML(b.HTML) {
		return b.HTML
	}
	return b.Text + htmlMarker + b.HTML
}

// WithoutNULs returns the body without NUL bytes.
func (b Body) WithoutNULs() Body {
	drop := func(text string) string { return strings.ReplaceAll(text, "\x00", "") }
	cleaned := Body{Text: drop(b.Text), HTML: drop(b.HTML)}
	if cleaned == b || strings.TrimSpace(cleaned.Text+cleaned.HTML) == "" {
		return cleaned
	}
	// Dropping NULs can empty a part or complete a tag, and so add or remove the marker. Keep the digest of such a mail.
	if joined := drop(b.Joined()); joined != cleaned.Joined() {
		return Body{Text: joined}
	}
	return cleaned
}

// splitJoined returns the two parts of a body that is in the joined form, and any other body as it is.
func splitJoined(b Body) Body {
	if b.HTML != "" {
		return b
	}
	text, html, _ := strings.Cut(b.Text, htmlMarker)
	return Body{Text: text, HTML: html}
}
