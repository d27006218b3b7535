package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/interlock/interlock/internal/base/limit"
)

// ReadText returns one of the operator's files without the byte order mark and CRLF that editors add.
// Its errors are shown to the operator as problems of that file, so they name no step.
func ReadText(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, limit.FileBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > limit.FileBytes:
		return "", fmt.Errorf("the file is over the limit of %d MiB; divide it", limit.FileBytes>>20)
	case !utf8.Valid(text) || strings.ContainsRune(string(text), 0):
		return "", errors.New("the file is not UTF-8 text; save it with that encoding")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}
