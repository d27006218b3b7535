package ticketfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A charset turns a file's bytes into text.
type charset struct{ encoding.Encoding }

// asUTF8 leaves bad bytes in place to be reported, where unicode.UTF8 would
// silently replace them.
var asUTF8 = charset{encoding.Nop}

func charsetNamed(name string) (charset, error) {
	if name == "" {
		return asUTF8, nil
	}
	enc, err := htmlindex.Get(name)
	if err != nil {
		return charset{}, fmt.Errorf("unknown encoding %q: use a name such as utf-8, windows-1252, latin1 or utf-16le", name)
	}
	if enc == unicode.UTF8 {
		return asUTF8, nil
	}
	return charset{enc}, nil
}

func (c charset) toUTF8(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(c.NewDecoder()), data)
	return data, err
}

var errNotUTF8 = errors.New("not UTF-8: name the file's encoding, as in --encoding windows-1252")

// decode returns data as text whose lines end in "\n". Bad bytes are still in it.
func (c charset) decode(data []byte) (string, error) {
	data, err := c.toUTF8(data)
	if err != nil {
		return "", fmt.Errorf("%w: name the file's encoding with --encoding", err)
	}
	if bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0 { // UTF-16 has a NUL beside each ASCII character
		return "", errors.New("this is not UTF-8 text: if it is UTF-16, pass --encoding utf-16le or utf-16be")
	}
	return unixLines(string(data)), nil
}

func checkUTF8(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return fmt.Errorf("line %d is %w", number, errNotUTF8)
		}
	}
	return nil
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
