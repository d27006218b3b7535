// Package ticketfile reads the files in which people bring tickets: JSON Lines,
// JSON, helpdesk CSV and TSV exports, and mail.
//
// A file that is untidy but clear reads as a clean one does. A row that is
// unclear carries an error and the others go on; nothing is guessed.
package ticketfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
	// Headers has the mail headers, if any, that mark the row as automated.
	Headers map[string]string
	// Unverified means that the file says so, where most exports say nothing.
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

// A source is one input and the way to read it.
type source struct {
	name    string
	names   fieldNames
	charset charset
}

func (s source) where(line int) string { return fmt.Sprintf("%s:%d", s.name, line) }

func (s source) read(path string) ([]Row, error) {
	if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
		return readFolder(path)
	}
	data, err := load(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return s.parse(data)
}

// parse picks the format by extension or, failing that, by content.
func (s source) parse(data []byte) ([]Row, error) {
	ext := strings.ToLower(filepath.Ext(s.name))
	isTable := ext == ".csv" || ext == ".tsv"
	isJSON := ext == ".json" || ext == ".jsonl" || ext == ".ndjson"
	if err := refuseOtherFormats(ext, data); err != nil {
		return nil, err
	}
	if ext == ".eml" || !isTable && !isJSON && looksLikeMail(data) {
		row := parseMail(s.name, data)
		if row.Err != nil {
			return nil, row.Err
		}
		return []Row{row}, nil
	}
	text, err := s.charset.decode(data)
	if err != nil {
		return nil, err
	}
	start := strings.TrimSpace(text)
	switch {
	case start == "":
		return nil, nil
	case isJSON, start[0] == '{', start[0] == '[' && !isTable:
		return s.parseJSON(text)
	}
	// JSON is UTF-8, so a bad byte spoils one row. In a table it more likely means another encoding.
	if err := checkUTF8(text); err != nil {
		return nil, err
	}
	return s.parseTable(text)
}

// refuseOtherFormats names the files that people bring in place of an export.
func refuseOtherFormats(ext string, data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return errors.New("this is a workbook or a zip archive: save the sheet as CSV, or unpack the archive")
	case bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")):
		return errors.New("this is an Excel or Outlook file: save it as CSV or .eml")
	case bytes.HasPrefix(data, []byte("\x1F\x8B")):
		return errors.New("this is compressed with gzip: unpack it first")
	case ext == ".mbox":
		return errors.New("this is a mailbox: export its messages to a folder of .eml files")
	}
	return nil
}

// load reads at most limit bytes, and none of a file known to be longer.
func load(path string, limit int64) ([]byte, error) {
	f := os.Stdin
	if path != "-" {
		var err error
		if f, err = os.Open(filepath.Clean(path)); err != nil {
			return nil, withoutPath(err)
		}
		defer func() { _ = f.Close() }() // only read
	}
	if info, err := f.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge(limit)
	}
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, withoutPath(err)
}

func tooLarge(limit int64) error {
	if limit == MaxMailBytes {
		return fmt.Errorf("the mail is larger than %d MiB: remove its attachments", limit>>20)
	}
	return fmt.Errorf("larger than %d MiB: split it", limit>>20)
}

// withoutPath keeps a message from naming the file twice.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
