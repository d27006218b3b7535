package ticketfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A jsonValue is one row's JSON, which may be invalid, and its offset in the file.
type jsonValue struct {
	text   string
	offset int
}

func (s source) parseJSON(text string) ([]Row, error) {
	values, err := splitJSON(text)
	if err != nil && !errors.Is(err, errTooManyRows) && isJSONLines(text) {
		values, err = splitLines(text)
	}
	if err != nil {
		return nil, err
	}
	raw := make([]rawRow, len(values))
	line := 1
	counted := 0 // the offset up to which lines have been counted
	for i, v := range values {
		line += strings.Count(text[counted:v.offset], "\n")
		counted = v.offset
		raw[i] = s.objectRow(v.text)
		raw[i].where = s.where(line)
	}
	if err := s.missingKey(raw); err != nil {
		return nil, err
	}
	return rowsOf(raw, unknownOrder), nil
}

// splitJSON returns the rows of well-formed JSON: a sequence of values, an
// array, or an API's page like {"tickets": […]}.
func splitJSON(text string) ([]jsonValue, error) {
	values, err := decodeAll(json.NewDecoder(strings.NewReader(text)), 0)
	if err != nil {
		return nil, withLineNumber(err, text)
	}
	if len(values) != 1 {
		return values, nil
	}
	list, ok := rowList(values[0])
	if !ok {
		return values, nil
	}
	decoder := json.NewDecoder(strings.NewReader(list.text))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	return decodeAll(decoder, list.offset)
}

// decodeAll returns the values up to the end of the input or of the array
// that the decoder is in. The input starts at base in the file.
func decodeAll(decoder *json.Decoder, base int) ([]jsonValue, error) {
	inArray := decoder.InputOffset() > 0
	var values []jsonValue
	for !inArray || decoder.More() {
		var raw json.RawMessage
		switch err := decoder.Decode(&raw); {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, err
		case len(values) == MaxRows:
			return nil, errTooManyRows
		}
		values = append(values, jsonValue{text: string(raw), offset: base + int(decoder.InputOffset()) - len(raw)})
	}
	return values, nil
}

// rowList returns the array that v is, or that v wraps.
func rowList(v jsonValue) (jsonValue, bool) {
	if v.text[0] == '[' {
		return v, true
	}
	var page map[string]json.RawMessage
	if err := json.Unmarshal([]byte(v.text), &page); err != nil {
		return v, false
	}
	if page["id"] != nil || page["body"] != nil || page["text"] != nil { // a ticket, and not a page of them
		return v, false
	}
	for _, key := range [...]string{"tickets", "results", "data", "rows", "records", "items", "examples"} {
		if list := string(page[key]); strings.HasPrefix(list, "[") {
			return jsonValue{text: list, offset: v.offset + strings.Index(v.text, list)}, true
		}
	}
	return v, false
}

// withLineNumber adds the line to a syntax error.
func withLineNumber(err error, text string) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON ends too early: the file is cut short, or lacks a closing bracket or quote")
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:min(max(int(e.Offset)-1, 0), len(text))], "\n")
		return fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}
	return err
}

// isJSONLines reports whether broken JSON has an object a line, so that the
// good rows can be told from the bad.
func isJSONLines(text string) bool {
	first := true
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "":
			continue
		case first && (trimmed == "{" || trimmed[0] == '[' || strings.HasSuffix(trimmed, "[")):
			return false
		case trimmed[0] == '{' && json.Valid([]byte(trimmed)):
			return true
		}
		first = false
	}
	return false
}

func splitLines(text string) ([]jsonValue, error) {
	var values []jsonValue
	offset := 0
	for line := range strings.Lines(text) {
		// Files that were joined together keep their byte-order marks.
		if row := strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); row != "" {
			if len(values) == MaxRows {
				return nil, errTooManyRows
			}
			values = append(values, jsonValue{text: row, offset: offset})
		}
		offset += len(line)
	}
	return values, nil
}
