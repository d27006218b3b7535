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
// it goes on from the next line, whereas encoding/csv alone would take every
// row up to the next quote for one cell.
func splitTable(text string, delimiter rune) iter.Seq[tableRow] {
	return func(yield func(tableRow) bool) {
		rows := splitter{delimiter: delimiter, buffer: bufio.NewReader(nil)}
		line := 1
		for rest := text; rest != ""; {
			cells, length, err := rows.firstRow(rest)
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
			blank := err == nil && filled(cells) == 0
			if !blank && !yield(tableRow{line: line, cells: cells, err: err}) {
				return
			}
			line += strings.Count(rest[:length], "\n")
			rest = rest[length:]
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
	reader := s.reader(text)
	cells, err := reader.Read()
	if err == nil {
		return cells, int(reader.InputOffset()), nil
	}
	// Stray quotes are accepted within one line, where they can't merge it with the next row.
	switch {
	case errors.Is(err, csv.ErrBareQuote): // as in: my 24" monitor
		reader = s.reader(line + "\n")
		reader.LazyQuotes = true
		cells, err = reader.Read()
		if err == nil && !strings.HasSuffix(cells[len(cells)-1], "\n") {
			return cells, lineLength, nil
		}
	case quotes%2 == 0 && (s.delimiter == '\t' || s.delimiter == noDelimiter): // as in: "Urgent" was my subject
		return strings.Split(line, string(s.delimiter)), lineLength, nil
	}
	return nil, lineLength, errQuote
}

func (s splitter) reader(text string) *csv.Reader {
	s.buffer.Reset(strings.NewReader(text))
	r := csv.NewReader(s.buffer)
	r.Comma = s.delimiter
	r.TrimLeadingSpace = s.delimiter != '\t' // trimming tabs would drop empty cells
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
