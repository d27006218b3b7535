package ticketfile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"

	"github.com/interlock/interlock/internal/ticket/mailtext"
)

const maxMailParts = 1000

// looksLikeMail reports whether data starts with a header block that has a
// sender or a subject.
func looksLikeMail(data []byte) bool {
	start := strings.TrimLeft(string(data[:min(len(data), maxHeaderBytes)]), "\uFEFF\r\n")
	for line := range strings.Lines(strings.ToLower(start)) {
		name, _, ok := strings.Cut(line, ":")
		switch {
		case name == "from", name == "subject":
			return true
		case line[0] == ' ', line[0] == '\t', strings.HasPrefix(line, "from "):
			continue // the rest of a long header, or an mbox's first line
		case !ok, strings.ContainsAny(name, ` ,;"{[`):
			return false
		}
	}
	return false
}

// parseMail reads one message. Anyone can write any From, so its requester is
// never verified.
func parseMail(where string, data []byte) Row {
	env, err := readEnvelope(data)
	if err != nil {
		return Row{Where: where, Err: err}
	}
	headers := map[string]string{}
	for _, name := range env.GetHeaderKeys() {
		headers[name] = validText(env.GetHeader(name))
	}
	id := firstMessageID(env.GetHeader("Message-ID"))
	if headers["From"] == "" && headers["Subject"] == "" && id == "" {
		return Row{Where: where, Err: errors.New("this is not a mail, for it has no From or Subject header: save the whole message as .eml")}
	}
	body := mailBody(env.Root)
	row := Row{
		Where:     where,
		Subject:   strings.TrimSpace(headers["Subject"]),
		Body:      body.Text,
		HTMLPart:  body.HTML,
		Requester: Requester{Email: address(headers["From"])},
		Headers:   automationHeaders(headers),
	}
	if from, err := env.AddressList("From"); err == nil && len(from) > 0 {
		row.Requester.Email = validText(from[0].Address)
	}
	if date, err := env.Date(); err == nil { // a Date that can't be read is no reason to refuse the mail
		row.CreatedAt = date.UTC()
	}
	row.ConversationID = cmp.Or(firstMessageID(headers["References"]), firstMessageID(headers["In-Reply-To"]), id)
	if id != "" {
		// Senders choose the Message-ID, and some reuse it. With a digest of the content, the same mail
		// keeps its id, and a different mail isn't rejected for reusing one.
		digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", row.Requester.Email, row.Subject, body.Joined()))
		row.ID = fmt.Sprintf("%.100s-%x", id, digest[:4])
	}
	return row
}

func readEnvelope(data []byte) (*enmime.Envelope, error) {
	if len(data) > MaxMailBytes {
		return nil, tooLarge(MaxMailBytes)
	}
	data, err := asUTF8.toUTF8(data) // for a byte-order mark; each part names its own charset
	if err != nil {
		return nil, err
	}
	data = bytes.TrimLeft(data, " \t\r\n")
	if !bytes.Contains(data, []byte("\n")) { // lines end in a bare CR
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if bytes.HasPrefix(data, []byte("From ")) { // left by an mbox
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	env, err := enmime.NewParser(
		enmime.DisableTextConversion(true),
		enmime.DisableCharacterDetection(true),
		enmime.MinCharsetDetectRunes(math.MaxInt), // don't guess even for a part that names no charset
		enmime.SetCustomParseMediaType(parseMediaType),
		enmime.MultipartWOBoundaryAsSinglePart(true),
		enmime.SetReadPartErrorPolicy(enmime.AllowCorruptTextPartErrorPolicy),
		enmime.MaxMIMEParts(maxMailParts),
		enmime.MaxStoredPartErrors(1),
	).ReadEnvelope(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the mail is damaged (%.200w): save it again from the mail program", err)
	}
	return env, nil
}

// parseMediaType reads a part that says ASCII, which is also the default, as UTF-8.
// Scripts and editors write UTF-8 without saying so.
func parseMediaType(header string) (mediaType string, params map[string]string, invalid []string, err error) {
	mediaType, params, invalid, err = mediatype.Parse(header)
	if strings.EqualFold(params["charset"], "us-ascii") {
		params["charset"] = "utf-8"
	}
	return mediaType, params, invalid, err
}

// mailBody returns a mail's plain and HTML parts. A mail with no new text gets a note, so that it is still a ticket.
func mailBody(root *enmime.Part) mailtext.Body {
	plain, html, attachments := collectParts(root)
	body := mailtext.Body{Text: strings.TrimSpace(plain), HTML: strings.TrimSpace(html)}
	if mailtext.NewText(body) != "" {
		return body
	}
	note := "[No message]"
	if attachments != nil {
		note = fmt.Sprintf("[No message. Attached: %.200s]", validText(strings.Join(attachments, ", ")))
	}
	body.Text = strings.TrimSpace(note + "\n\n" + plain)
	return body
}

// collectParts returns the text of all plain parts, that of all HTML parts, and the names of the other parts.
// A mail can have several of each, since some programs start a new part after each picture.
func collectParts(root *enmime.Part) (plain, html string, attachments []string) {
	var plainParts, htmlParts []string
	for _, part := range root.DepthMatchAll(func(part *enmime.Part) bool { return part.FirstChild == nil }) {
		// Read the header, because part.Disposition is unset in a part that has no Content-Type.
		inline := !strings.HasPrefix(strings.ToLower(part.Header.Get("Content-Disposition")), "attachment")
		// A multipart without children has lost its boundary, and its content is all the text there is.
		isPlain := part.ContentType == "text/plain" || part.ContentType == "" || strings.HasPrefix(part.ContentType, "multipart/")
		switch {
		case inline && part.ContentType == "text/html":
			htmlParts = append(htmlParts, string(part.Content))
		case inline && isPlain:
			plainParts = append(plainParts, string(part.Content))
		default:
			attachments = append(attachments, cmp.Or(part.FileName, part.ContentType))
		}
	}
	join := func(parts []string) string { return unixLines(validText(strings.Join(parts, "\n\n"))) }
	return join(plainParts), join(htmlParts), attachments
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// automationHeaders keeps the headers that mark mail as automated. The others are
// personal data that nothing reads.
func automationHeaders(headers map[string]string) map[string]string {
	headers = maps.Clone(headers)
	maps.DeleteFunc(headers, func(name, value string) bool {
		_, ok := mailtext.Automated(map[string]string{name: value})
		return !ok
	})
	if len(headers) == 0 {
		return nil
	}
	return headers
}

func firstMessageID(header string) string {
	for id := range strings.FieldsFuncSeq(header, func(r rune) bool { return strings.ContainsRune("<>, \t", r) }) {
		return validText(id)
	}
	return ""
}

// address returns the address in "Ana <ana@example.com>", or "" for a bare name.
func address(s string) string {
	if i := strings.LastIndexByte(s, '<'); i >= 0 {
		s, _, _ = strings.Cut(s[i+1:], ">")
	}
	if !strings.Contains(s, "@") {
		return ""
	}
	return strings.TrimSpace(s)
}
