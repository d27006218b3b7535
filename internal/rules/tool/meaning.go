package tool

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// Responses say what the responses to a write mean. A response that matches none of them, or several, is an unknown result.
type Responses struct {
	Done    []Pattern `yaml:"done"`
	Pending []Pattern `yaml:"pending"`
	Failed  []Pattern `yaml:"failed"`
}

// A Pattern matches a response that has, at each key, the given value or one of a list.
// A key is `http` for the status, `is_error`, `text` for an MCP result that is prose, or a path in the body.
type Pattern map[string]any

// A Meaning is what became of a write.
type Meaning int

// The meanings.
const (
	Unknown Meaning = iota
	Done
	Pending
	Failed
)

func (rs Responses) patterns() []Pattern { return slices.Concat(rs.Done, rs.Pending, rs.Failed) }

// Meaning returns what a response says. If it has several items, they must all say the same.
func (rs Responses) Meaning(r Response) Meaning {
	var paths []string
	for _, p := range rs.patterns() {
		paths = slices.AppendSeq(paths, maps.Keys(p))
	}
	documents, _ := r.documents(paths)
	if len(documents) == 0 {
		documents = []any{nil}
	}
	meaning := rs.meaningOf(r, documents[0])
	for _, document := range documents[1:] {
		if rs.meaningOf(r, document) != meaning {
			return Unknown
		}
	}
	refused := r.IsError || r.Status >= 300
	switch {
	case r.Status >= 500: // the server may have failed before or after the write
		return Unknown
	case refused && meaning != Failed: // a refusal is no success, whatever its body says
		return Unknown
	case meaning == Failed && r.Unread > 0: // a block that wasn't read may report a part that did happen
		return Unknown
	default:
		return meaning
	}
}

// meaningOf returns the meaning of one of a response's JSON values, or Unknown unless exactly one meaning matches.
func (rs Responses) meaningOf(r Response, document any) Meaning {
	matches := func(p Pattern) bool { return p.matches(r, document) }
	provesFailure := func(p Pattern) bool { return matches(p) && (p.namesCause() || r.ErrorIsProof) }
	var matched []Meaning
	if slices.ContainsFunc(rs.Done, matches) {
		matched = append(matched, Done)
	}
	if slices.ContainsFunc(rs.Pending, matches) {
		matched = append(matched, Pending)
	}
	if slices.ContainsFunc(rs.Failed, provesFailure) {
		matched = append(matched, Failed)
	}
	if len(matched) != 1 {
		return Unknown
	}
	return matched[0]
}

// namesCause is false for `is_error` alone, which an MCP server also sets when a tool crashes after it has written.
func (p Pattern) namesCause() bool { return len(p) > 1 || p["is_error"] == nil }

func (p Pattern) matches(r Response, document any) bool {
	for key, wanted := range p {
		actual := find(document, key)
		switch {
		case key == "http":
			actual = r.Status
		case key == "is_error":
			actual = r.IsError
		case key == "text" && actual == nil && r.Text != "":
			actual = r.Text
		}
		equalsActual := func(alternative any) bool { return fmt.Sprint(alternative) == fmt.Sprint(actual) }
		if !isScalar(actual) || !slices.ContainsFunc(alternatives(wanted), equalsActual) {
			return false
		}
	}
	return true
}

// alternatives returns the values that a pattern accepts at one key.
func alternatives(v any) []any {
	if list, ok := v.([]any); ok {
		return list
	}
	return []any{v}
}

func (rs Responses) check(at yamlfile.Node, isHTTP bool) {
	for i, p := range rs.Done {
		p.check(at.Key("done").Index(i), isHTTP, Done)
	}
	for i, p := range rs.Pending {
		p.check(at.Key("pending").Index(i), isHTTP, Pending)
	}
	for i, p := range rs.Failed {
		p.check(at.Key("failed").Index(i), isHTTP, Failed)
	}
}

func (p Pattern) check(at yamlfile.Node, isHTTP bool, meaning Meaning) {
	if len(p) == 0 {
		at.Errorf("this would match every response; give `http`, `is_error` or a field of the body")
	}
	for key, wanted := range p {
		if slices.ContainsFunc(alternatives(wanted), func(v any) bool { return !isScalar(v) }) {
			at.Key(key).Errorf("give a value or a list of values; a nested field is named by a path, as in error.code")
		}
		isForOtherKind := (key == "http" && !isHTTP) || (key == "is_error" && isHTTP)
		if isForOtherKind {
			at.Key(key).Errorf("`http` is for http tools, and `is_error` for mcp tools")
		} else if key == "http" {
			checkStatuses(at.Key(key), alternatives(wanted), meaning)
		}
	}
}

func checkStatuses(at yamlfile.Node, statuses []any, meaning Meaning) {
	for _, written := range statuses {
		switch status, err := strconv.Atoi(fmt.Sprint(written)); {
		case err != nil || status < 200:
			at.Errorf("give a status such as 200, or a list of them")
		case status >= 500:
			at.Errorf("after a status of 500 or more the write may have happened, so that is always an unknown result")
		case status >= 300 && meaning != Failed:
			at.Errorf("only a status below 300 can mean done or pending")
		}
	}
}
