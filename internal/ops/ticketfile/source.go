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
)

// A source is one input and the way to read it.
type source struct {
	name    string
	names   fieldNames
	charset charset
}

func (s source) where(line int) string { return fmt.Sprintf("%s:%d", s.name, line) }

func (s source) read(path string) ([]Row, error) {
	if path != "-" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return readFolder(path)
		}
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
	if ext == ".eml" || (!isTable && !isJSON && looksLikeMail(data)) {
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

// refuseOtherFormats recognises the files that people bring in place of an export, and says how to convert them.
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
		f, err = os.Open(filepath.Clean(path))
		if err != nil {
			return nil, withoutPath(err)
		}
		defer func() { _ = f.Close() }() // nothing was written, so nothing can be lost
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
