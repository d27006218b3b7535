package ticketfile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"iter"
	"strings"
)

// A tableRow is the trimmed cells of a row, or why they can't be told apart.
type tableRow struct {
	line  int
	cells []string
	err   error
}

var errQuote = errors.New(`a quote is out of place: put " at both ends of the cell, and write one inside it as ""`)

// splitTable yields the rows of text that aren't blank. After a broken quote
// it goes on from the next line, where encoding/csv alone would swallow every
// row up to the next quote.
func splitTable(text string, delimiter rune) iter.Seq[tableRow] {
	return func(yield func(tableRow) bool) {
		s := splitter{delimiter, bufio.NewReader(nil)}
		for line, text := 1, text; text != ""; {
			cells, n, err := s.firstRow(text)
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
			if (err != nil || filled(cells) > 0) && !yield(tableRow{line, cells, err}) {
				return
			}
			line += strings.Count(text[:n], "\n")
			text = text[n:]
		}
	}
}

// A splitter reads rows one by one, sharing a buffer that encoding/csv would
// allocate anew for each.
type splitter struct {
	delimiter rune
	buffer    *bufio.Reader
}

// firstRow returns the cells of text's first row and its length in bytes.
func (s splitter) firstRow(text string) ([]string, int, error) {
	line, _, _ := strings.Cut(text, "\n")
	lineLength := min(len(line)+1, len(text))
	quotes := strings.Count(line, `"`)
	if quotes == 0 {
		return strings.Split(line, string(s.delimiter)), lineLength, nil
	}
	r := s.reader(text)
	cells, err := r.Read()
	if err == nil {
		return cells, int(r.InputOffset()), nil
	}
	// Stray quotes are forgiven within one line, where they can swallow nothing.
	switch {
	case errors.Is(err, csv.ErrBareQuote): // my 24" monitor
		r = s.reader(line + "\n")
		r.LazyQuotes = true
		if cells, err = r.Read(); err == nil && !strings.HasSuffix(cells[len(cells)-1], "\n") {
			return cells, lineLength, nil
		}
	case quotes%2 == 0 && (s.delimiter == '\t' || s.delimiter == noDelimiter): // "Urgent" was my subject
		return strings.Split(line, string(s.delimiter)), lineLength, nil
	}
	return nil, lineLength, errQuote
}

func (s splitter) reader(text string) *csv.Reader {
	s.buffer.Reset(strings.NewReader(text))
	r := csv.NewReader(s.buffer)
	r.Comma, r.TrimLeadingSpace = s.delimiter, s.delimiter != '\t'
	return r
}

// filled counts cells up to the last that isn't empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}
