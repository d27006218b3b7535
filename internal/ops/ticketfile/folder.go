package ticketfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// readFolder reads the .eml files in and below dir, in order of name.
func readFolder(dir string) ([]Row, error) {
	var (
		rows []Row
		size int
	)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		hidden := name != "." && strings.HasPrefix(d.Name(), ".") // such as macOS's "._a.eml"
		switch {
		case err != nil && name == ".":
			return withoutPath(err)
		case err != nil:
			rows = append(rows, Row{Where: path, Err: withoutPath(err)})
		case hidden && d.IsDir():
			return fs.SkipDir
		case hidden, d.IsDir(), !strings.EqualFold(filepath.Ext(name), ".eml"):
			return nil
		case len(rows) == MaxRows:
			return errTooManyRows
		default:
			row := readMail(path)
			size += len(row.Body) + len(row.HTMLPart)
			if size > MaxBytes {
				return tooLarge(MaxBytes)
			}
			rows = append(rows, row)
		}
		return nil
	})
	if err == nil && rows == nil {
		err = errors.New("the folder has no .eml files: name a file instead")
	}
	return rows, err
}

func readMail(path string) Row {
	data, err := load(path, MaxMailBytes)
	if err != nil {
		return Row{Where: path, Err: err}
	}
	return parseMail(path, data)
}
