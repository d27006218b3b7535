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

// objectRecord reads one JSON row. Its keys are matched as headers are, with
// those of an inner object written like "requester.email".
func (s source) objectRecord(text string) record {
	if !utf8.ValidString(text) {
		return record{err: fmt.Errorf("the row is %w", errNotUTF8)}
	}
	object, err := decodeObject(text)
	if err != nil {
		return record{err: err}
	}
	var r record
	r.headers, r.err = objectHeaders(object["headers"])
	values := flatten(object)
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), s.names.ignoresKey)
	l, err := s.names.layout(keys)
	r.err = cmp.Or(r.err, err)
	_, hasBody := l[fieldBody]
	_, hasHTML := l[fieldHTMLPart]
	hasText := hasBody || hasHTML
	if !hasText {
		r.otherText = unreadText(values, keys, l)
	}
	for f := range fieldCount {
		i, ok := l[f]
		if !ok {
			continue
		}
		r.has[f] = true
		if fieldExpectedStatus <= f && f <= fieldExpectedReason {
			r.values[f] = expectation(keys[i], values[keys[i]])
			continue
		}
		switch v := values[keys[i]].(type) {
		case string:
			r.values[f] = v
		case json.Number:
			r.values[f] = v.String()
		case bool:
			if slices.Contains([]field{fieldVerified, fieldIntent, fieldFromAgent, fieldHandBack}, f) {
				r.values[f] = strconv.FormatBool(v)
				continue
			}
			r.err = cmp.Or(r.err, fmt.Errorf("%q is %t: make it a string", keys[i], v))
		default:
			if keys[i] == f.String() || keys[i] == s.names.chosen[f] || f == fieldBody || f >= fieldRequesterID {
				r.err = cmp.Or(r.err, fmt.Errorf("%q is a list or an object: make it a string", keys[i]))
			}
		}
	}
	if !hasText && r.values[fieldID] == "" {
		r.err = cmp.Or(r.err, errNoText)
	}
	return r
}

// expectation takes any value as text, so that only a command that checks it can refuse it.
func expectation(key string, value any) string {
	if _, holdsOthers := value.(map[string]any); holdsOthers && fold(key) == "expected" {
		return "" // as in {"expected":{"intent":"faq"}}
	}
	return fmt.Sprint(value)
}

// unreadText returns the key of the longest string that fills no field.
func unreadText(values map[string]any, keys []string, l layout) (key string) {
	read, longest := slices.Collect(maps.Values(l)), 0
	for i, k := range keys {
		if text, _ := values[k].(string); len(text) > longest && !slices.Contains(read, i) {
			key, longest = k, len(text)
		}
	}
	return key
}

// missingKey does for JSON what a header does for a table. One row may lack a
// key, but if all do, they would pass for tickets with nothing in them.
func (s source) missingKey(records []record) error {
	if !slices.ContainsFunc(records, func(r record) bool { return r.err == nil }) {
		return nil // each row has its own error
	}
	for f := range fieldCount {
		if slices.ContainsFunc(records, func(r record) bool { return r.has[f] }) {
			continue
		}
		if name := s.names.chosen[f]; name != "" {
			return fmt.Errorf("no row has a value for the key %q: correct --column %s=", name, f)
		}
		if i := slices.IndexFunc(records, func(r record) bool { return r.otherText != "" }); f == fieldBody && i >= 0 {
			return fmt.Errorf(`no row has "body" or "text": name the key that holds it, as in --column body=%.40q`, records[i].otherText)
		}
	}
	return nil
}

func decodeObject(text string) (map[string]any, error) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber() // a float would round long ids
	var value any
	if err := d.Decode(&value); err != nil {
		return nil, fmt.Errorf("the row is not valid JSON: %w", err)
	}
	object, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New(`the row is not a JSON object: write it like {"id":"T-1","body":"…"}`)
	}
	if int(d.InputOffset()) < len(text) {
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
	for f := fieldCreatedAt; f < fieldCount; f++ {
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
	return robotHeaders(headers), nil
}
