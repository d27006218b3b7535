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
	records := make([]record, len(values))
	line, counted := 1, 0
	for i, v := range values {
		line += strings.Count(text[counted:v.offset], "\n")
		counted = v.offset
		records[i] = s.objectRecord(v.text)
		records[i].where = s.where(line)
	}
	if err := s.missingKey(records); err != nil {
		return nil, err
	}
	return rowsOf(records, 0), nil
}

// splitJSON returns the rows of well-formed JSON: a sequence of values, an
// array, or an API's page like {"tickets": […]}.
func splitJSON(text string) ([]jsonValue, error) {
	values, err := decodeAll(json.NewDecoder(strings.NewReader(text)), 0)
	if err != nil {
		return nil, locate(err, text)
	}
	if len(values) != 1 {
		return values, nil
	}
	list, ok := rowList(values[0])
	if !ok {
		return values, nil
	}
	d := json.NewDecoder(strings.NewReader(list.text))
	if _, err := d.Token(); err != nil {
		return nil, err
	}
	return decodeAll(d, list.offset)
}

// decodeAll returns the values up to the end of the input or of the array
// that d is in. The input starts at base in the file.
func decodeAll(d *json.Decoder, base int) ([]jsonValue, error) {
	inArray := d.InputOffset() > 0
	var values []jsonValue
	for !inArray || d.More() {
		var raw json.RawMessage
		switch err := d.Decode(&raw); {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, err
		case len(values) == MaxRows:
			return nil, errTooManyRows
		}
		values = append(values, jsonValue{string(raw), base + int(d.InputOffset()) - len(raw)})
	}
	return values, nil
}

// rowList returns the array that v is, or that v wraps.
func rowList(v jsonValue) (jsonValue, bool) {
	if v.text[0] == '[' {
		return v, true
	}
	var page map[string]json.RawMessage
	if json.Unmarshal([]byte(v.text), &page) != nil || page["id"] != nil || page["body"] != nil || page["text"] != nil {
		return v, false
	}
	for _, key := range [...]string{"tickets", "results", "data", "rows", "records", "items", "examples"} {
		if list := string(page[key]); strings.HasPrefix(list, "[") {
			return jsonValue{list, v.offset + strings.Index(v.text, list)}, true
		}
	}
	return v, false
}

// locate adds the line to a syntax error.
func locate(err error, text string) error {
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
			values = append(values, jsonValue{row, offset})
		}
		offset += len(line)
	}
	return values, nil
}
