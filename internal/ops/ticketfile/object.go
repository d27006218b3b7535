package ticketfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// objectRow reads one JSON row. Its keys are matched as headers are, with
// those of an inner object written like "requester.email".
func (s source) objectRow(text string) rawRow {
	if !utf8.ValidString(text) {
		return rawRow{err: fmt.Errorf("the row is %w", errNotUTF8)}
	}
	object, err := decodeObject(text)
	if err != nil {
		return rawRow{err: err}
	}
	headers, headersErr := objectHeaders(object["headers"])
	values := flatten(object)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), s.names.ignoresKey)
	columns, layoutErr := s.names.layout(keys)
	row := rawRow{headers: headers, err: cmp.Or(headersErr, layoutErr)}
	for f := range fieldCount {
		i, ok := columns[f]
		if !ok {
			continue
		}
		row.has[f] = true
		row.values[f], err = s.fieldText(f, keys[i], values[keys[i]])
		row.err = cmp.Or(row.err, err)
	}
	if !row.has[fieldBody] && !row.has[fieldHTMLPart] {
		row.likelyBodyKey = longestUnreadKey(values, keys, columns)
		if row.values[fieldID] == "" {
			row.err = cmp.Or(row.err, errNoText)
		}
	}
	return row
}

// fieldText returns the JSON value under a key as the text of a field.
func (s source) fieldText(f field, key string, value any) (string, error) {
	if f.isExpectation() {
		return expectation(key, value), nil
	}
	switch value := value.(type) {
	case string:
		return value, nil
	case json.Number:
		return value.String(), nil
	case bool:
		if slices.Contains([]field{fieldVerified, fieldIntent, fieldFromAgent, fieldHandBack}, f) {
			return strconv.FormatBool(value), nil
		}
		return "", fmt.Errorf("%q is %t: make it a string", key, value)
	default:
		// A list or object under a name such as "conversation" may be something else of the helpdesk's, and is passed over.
		// That is not safe if the key surely means the field, or if the field is the text or says who wrote it.
		surelyMeant := key == f.String() || key == s.names.chosen[f]
		if surelyMeant || f == fieldBody || f.isAboutRequester() {
			return "", fmt.Errorf("%q is a list or an object: make it a string", key)
		}
		return "", nil
	}
}

// expectation returns any value as text, so that a bad one is refused only by a command that checks expectations.
func expectation(key string, value any) string {
	if _, isObject := value.(map[string]any); isObject && fold(key) == "expected" {
		return "" // as in {"expected":{"intent":"faq"}}
	}
	return fmt.Sprint(value)
}

// longestUnreadKey returns the key of the longest string that fills no field.
func longestUnreadKey(values map[string]any, keys []string, columns layout) (longestKey string) {
	read := slices.Collect(maps.Values(columns))
	longest := 0
	for i, key := range keys {
		text, _ := values[key].(string)
		if len(text) > longest && !slices.Contains(read, i) {
			longestKey, longest = key, len(text)
		}
	}
	return longestKey
}

// missingKey returns an error if no row has the body, or a key that --column names. One row may lack a key,
// but if all do, they would pass for tickets with nothing in them.
func (s source) missingKey(rows []rawRow) error {
	if !slices.ContainsFunc(rows, func(r rawRow) bool { return r.err == nil }) {
		return nil // each row has its own error
	}
	for f := range fieldCount {
		if slices.ContainsFunc(rows, func(r rawRow) bool { return r.has[f] }) {
			continue
		}
		if name := s.names.chosen[f]; name != "" {
			return fmt.Errorf("no row has a value for the key %q: correct --column %s=", name, f)
		}
		if f != fieldBody {
			continue
		}
		if i := slices.IndexFunc(rows, func(r rawRow) bool { return r.likelyBodyKey != "" }); i >= 0 {
			return fmt.Errorf(`no row has "body" or "text": name the key that holds it, as in --column body=%.40q`, rows[i].likelyBodyKey)
		}
	}
	return nil
}

func decodeObject(text string) (map[string]any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // a float would round long ids
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("the row is not valid JSON: %w", err)
	}
	object, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New(`the row is not a JSON object: write it like {"id":"T-1","body":"…"}`)
	}
	if int(decoder.InputOffset()) < len(text) {
		return nil, errors.New("the row goes on after its closing brace: put one object on each line, with no comma")
	}
	return object, nil
}

// flatten adds the members of inner objects under dotted keys, and drops nulls.
func flatten(object map[string]any) map[string]any {
	flat := make(map[string]any, len(object))
	for key, value := range object {
		inner, ok := value.(map[string]any)
		if !ok || fold(key) != "requester" {
			flat[key] = value
		}
		for name, member := range inner {
			flat[key+"."+name] = member
		}
	}
	maps.DeleteFunc(flat, func(_ string, value any) bool { return value == nil })
	return flat
}

// ignoresKey reports whether a JSON key is to be left unread although a table's
// header of that name is read. As on the bus, only "requester" says who a
// ticket is from, and a loose "date" isn't when it was written.
func (n *fieldNames) ignoresKey(key string) bool {
	name := fold(key)
	for f := range fieldCount {
		if f != fieldCreatedAt && !f.isAboutRequester() {
			continue
		}
		if n.chosen[f] == "" && slices.Contains(n.folded[f], name) {
			return !strings.HasPrefix(name, "requester") && !strings.HasPrefix(name, "created")
		}
	}
	return false
}

func objectHeaders(value any) (map[string]string, error) {
	object, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, errors.New(`"headers" is not an object: write it like {"Auto-Submitted":"auto-replied"}`)
	}
	headers := map[string]string{}
	for name, v := range object {
		if list, ok := v.([]any); ok && len(list) > 0 {
			v = list[0]
		}
		if text, ok := v.(string); ok {
			headers[name] = text
		}
	}
	return automationHeaders(headers), nil
}
