// Package ticketfile reads the files in which people bring tickets: JSON Lines,
// JSON, helpdesk CSV and TSV exports, and mail.
//
// A file that is untidy but clear reads as a clean one does. A row that is
// unclear carries an error and the others go on; nothing is guessed.
//
// A field is a part of a ticket, such as its body. A header is the name that a file gives to a column or a JSON key, and
// a layout says which column fills each field. A raw row has its fields still as text, and a Row has them checked.
package ticketfile

import (
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/ticket/mailtext"
)

// Read holds its whole input in memory, so it refuses more than this.
const (
	// MaxBytes limits a file, standard input, or the text of a folder's mail.
	MaxBytes = 256 << 20
	// MaxMailBytes limits one mail. It fits 25 MB of attachments in base64.
	MaxMailBytes = 40 << 20
	// MaxRows limits the rows of a file and the mails of a folder.
	MaxRows = 1_000_000
)

var errTooManyRows = fmt.Errorf("more than %d rows: split it", MaxRows)

// Options say what a file doesn't say about itself.
type Options struct {
	// Columns maps a field, such as "body", to the header or JSON key that holds
	// it, in place of the usual names. An empty header leaves the field unread.
	Columns map[string]string
	// Encoding is a name such as "windows-1252"; the default is UTF-8. A
	// byte-order mark overrides it, and mail names its own.
	Encoding string
}

// A Row is one ticket or example. What the file doesn't give is zero.
type Row struct {
	// Number counts rows from 1, bad ones included and blank ones not.
	Number int
	// Where locates the row for messages, as in "tickets.csv:12".
	Where string

	ID, ConversationID  string
	Subject, Body       string
	Language, Intent    string
	Requester           Requester
	CreatedAt           time.Time
	FromAgent, HandBack bool
	// HTMLPart is a mail's HTML part, and Body is then its plain part. WholeBody returns both.
	HTMLPart string
	// Headers has the mail headers, if any, that mark the row as automated mail.
	Headers map[string]string
	// Unverified is set if the file says outright that the requester is not verified. Most exports say nothing.
	Unverified bool
	Expected   Expected

	// Err says why the row can't be used and how to fix it. It doesn't repeat
	// Where. Other fields hold what could be read.
	Err error
}

// WholeBody returns both parts of the row's body.
func (r Row) WholeBody() mailtext.Body { return mailtext.Body{Text: r.Body, HTML: r.HTMLPart} }

// A Requester is who a row says it is from.
type Requester struct {
	ID, Email, Phone string
	// Verified is "id", "email" or "phone" if the file says that one is proven.
	Verified string
}

// Expected is the outcome that a row says it should have, as written.
type Expected struct{ Status, Intent, Reason string }

// Read returns the rows of a file, of a folder of .eml files, or of standard
// input if path is "-". It returns an error only if none of the input is
// usable. An empty file has no rows.
func Read(path string, o Options) ([]Row, error) {
	names, err := namesFor(o.Columns)
	if err != nil {
		return nil, err
	}
	charset, err := charsetNamed(o.Encoding)
	if err != nil {
		return nil, err
	}
	src := source{name: path, names: names, charset: charset}
	if path == "-" {
		src.name = "stdin"
	}
	rows, err := src.read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.name, err)
	}
	for i := range rows {
		rows[i].Number = i + 1
	}
	return rows, nil
}
