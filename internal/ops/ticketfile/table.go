package ticketfile

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// The header is looked for in this much of a table's start.
const (
	maxTitleRows   = 20
	maxHeaderBytes = 64 << 10
)

// noDelimiter makes each line of a one-column table a cell, commas and all.
const noDelimiter = '\x1f'

// A header is the row that names a table's columns.
type header struct {
	cells     []string
	layout    layout
	err       error // from matching cells to fields
	delimiter rune
	line      int
}

func (s source) parseTable(text string) ([]Row, error) {
	h, err := s.findHeader(text)
	if err != nil {
		return nil, err
	}
	if h.hasTooManyRows(text) {
		return nil, errTooManyRows
	}
	var raw []rawRow
	for row := range h.rows(text) {
		r := h.rawRow(row)
		r.where = s.where(row.line)
		raw = append(raw, r)
	}
	order := unknownOrder
	if i, ok := h.layout[fieldCreatedAt]; ok {
		order = orderImpliedBy(h.cells[i])
	}
	return rowsOf(raw, order), nil
}

// rows yields the rows of text that hold data.
func (h header) rows(text string) iter.Seq[tableRow] {
	return func(yield func(tableRow) bool) {
		for row := range splitTable(text, h.delimiter) {
			repeatsHeader := slices.Equal(row.cells, h.cells) // as in exports that were joined together
			if row.line <= h.line || repeatsHeader || h.isFooter(row) {
				continue
			}
			if !yield(row) {
				return
			}
		}
	}
}

// hasTooManyRows counts before any row is kept, so that a refusal is quick.
func (h header) hasTooManyRows(text string) bool {
	if strings.Count(text, "\n") <= MaxRows {
		return false
	}
	count := 0
	for range h.rows(text) {
		count++
		if count > MaxRows {
			return true
		}
	}
	return false
}

// findHeader tries each delimiter on the first rows, and takes the row that
// names the most fields. That passes over titles and Excel's "sep=;".
func (s source) findHeader(text string) (header, error) {
	text = text[:min(len(text), maxHeaderBytes)]
	var best header
	for _, delimiter := range delimitersOf(text) {
		tried := 0
		for row := range splitTable(text, delimiter) {
			h := header{cells: row.cells, delimiter: delimiter, line: row.line}
			h.layout, h.err = s.names.layout(row.cells)
			if h.isLikelierThan(best) {
				best = h
			}
			tried++
			if tried > maxTitleRows {
				break
			}
		}
	}
	if len(best.cells) == 1 {
		best.delimiter = noDelimiter
	}
	for f := range fieldCount {
		if _, found := best.layout[f]; !found && s.names.chosen[f] != "" {
			return best, fmt.Errorf("no column is named %q: give --column %s= one of %s", s.names.chosen[f], f, best)
		}
	}
	if _, ok := best.layout[fieldBody]; !ok {
		return best, fmt.Errorf("no column holds the text: add a header row, or give --column body= one of %s", best)
	}
	return best, best.err
}

// delimitersOf returns the delimiters to try, starting with any that Excel names in a first line such as "sep=;".
func delimitersOf(text string) []rune {
	first, _, _ := strings.Cut(text, "\n")
	if named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `" `)), "sep="); ok && named != "" {
		return []rune{rune(named[0]), ',', ';', '\t', '|'}
	}
	return []rune{',', ';', '\t', '|'}
}

// isLikelierThan compares two candidates for the header. Where neither names
// a field, the wider one makes the better error message.
func (h header) isLikelierThan(other header) bool {
	if len(h.layout) != len(other.layout) {
		return len(h.layout) > len(other.layout)
	}
	return len(h.cells) > len(other.cells) && (len(h.layout) == 0 || h.line == other.line)
}

// String lists the first few cells for a message.
func (h header) String() string {
	var names []string
	for _, cell := range h.cells[:min(len(h.cells), 30)] {
		names = append(names, fmt.Sprintf("%.40q", cell))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// isFooter spots a report's total, and the fence below rows pasted from Markdown.
func (h header) isFooter(row tableRow) bool {
	if len(row.cells) == 1 && row.cells[0] == "```" {
		return true
	}
	body := h.layout[fieldBody]
	return body > 0 && body < len(row.cells) && row.cells[body] == "" && strings.EqualFold(row.cells[0], "total")
}

func (h header) rawRow(row tableRow) rawRow {
	if row.err != nil {
		return rawRow{err: row.err}
	}
	var r rawRow
	for f, i := range h.layout {
		if i < len(row.cells) {
			r.values[f] = row.cells[i]
		}
	}
	r.values[fieldEmail] = address(r.values[fieldEmail])
	for _, f := range [...]field{fieldID, fieldConversation, fieldRequesterID, fieldPhone} {
		r.values[f] = wholeNumber(r.values[f])
	}
	switch id := r.values[fieldID]; {
	case filled(row.cells) > len(h.cells):
		r.err = fmt.Errorf("the row has %d cells and the header %d: put double quotes around text that contains %q",
			filled(row.cells), len(h.cells), h.delimiter)
	case len(row.cells) <= h.layout[fieldBody]:
		r.err = fmt.Errorf("the row ends after cell %d of %d, before its text: complete or remove it", len(row.cells), len(h.cells))
	case id == "" && r.values[fieldBody] == "" && r.values[fieldHTMLPart] == "":
		r.err = errNoText
	case isRounded(id), isRounded(r.values[fieldRequesterID]), isRounded(r.values[fieldPhone]):
		r.err = errors.New("a spreadsheet has rounded an id or phone number to a form like 1.2E+11: export it again as text")
	}
	return r
}

// wholeNumber undoes the "1001.0" of tools that hold ids as floats.
func wholeNumber(cell string) string {
	if digits, ok := strings.CutSuffix(cell, ".0"); ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
		return digits
	}
	return cell
}

// isRounded spots a long number that a spreadsheet has rewritten like 1.2E+11.
func isRounded(cell string) bool {
	mantissa, exponent, ok := strings.Cut(strings.ToUpper(cell), "E+")
	return ok && mantissa != "" && exponent != "" && strings.Trim(mantissa+exponent, "0123456789.,") == ""
}
