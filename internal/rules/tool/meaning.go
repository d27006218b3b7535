package tool

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// Responses say what a write's answers mean. One that matches none of them, or several, is an unknown result.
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

// Meaning returns what a response says. If it has several items, they must all say the same.
func (rs Responses) Meaning(r Response) Meaning {
	var paths []string
	for _, p := range slices.Concat(rs.Done, rs.Pending, rs.Failed) {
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
	// A server's error says nothing of the write, and no refusal is a success, whatever its body.
	// A block that wasn't read may tell of a part that did happen.
	refused := r.IsError || r.Status >= 300
	if r.Status >= 500 || refused && meaning != Failed || meaning == Failed && r.Unread > 0 {
		return Unknown
	}
	return meaning
}

func (rs Responses) meaningOf(r Response, document any) Meaning {
	var matched []Meaning
	for meaning, patterns := range map[Meaning][]Pattern{Done: rs.Done, Pending: rs.Pending, Failed: rs.Failed} {
		if slices.ContainsFunc(patterns, func(p Pattern) bool {
			return p.matches(r, document) && (meaning != Failed || p.namesCause() || r.ErrorIsProof)
		}) {
			matched = append(matched, meaning)
		}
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
		if !isScalar(actual) || !slices.ContainsFunc(alternatives(wanted), func(w any) bool { return fmt.Sprint(w) == fmt.Sprint(actual) }) {
			return false
		}
	}
	return true
}

func alternatives(v any) []any {
	if list, ok := v.([]any); ok {
		return list
	}
	return []any{v}
}

func (rs Responses) check(at yamlfile.Node, isHTTP bool) {
	for key, patterns := range map[string][]Pattern{"done": rs.Done, "pending": rs.Pending, "failed": rs.Failed} {
		for i, p := range patterns {
			at := at.Key(key).Index(i)
			if len(p) == 0 {
				at.Errorf("this would match every response; give `http`, `is_error` or a field of the body")
			}
			for name, wanted := range p {
				if slices.ContainsFunc(alternatives(wanted), func(w any) bool { return !isScalar(w) }) {
					at.Key(name).Errorf("give a value or a list of values; a nested field is named by a path, as in error.code")
				}
				if name == "http" && !isHTTP || name == "is_error" && isHTTP {
					at.Key(name).Errorf("`http` is for http tools, and `is_error` for mcp tools")
				} else if name == "http" {
					checkStatuses(at.Key(name), alternatives(wanted), key == "failed")
				}
			}
		}
	}
}

func checkStatuses(at yamlfile.Node, statuses []any, meanFailure bool) {
	for _, written := range statuses {
		switch status, err := strconv.Atoi(fmt.Sprint(written)); {
		case err != nil || status < 200:
			at.Errorf("give a status such as 200, or a list of them")
		case status >= 500:
			at.Errorf("after a status of 500 or more the write may have happened, so that is always an unknown result")
		case status >= 300 && !meanFailure:
			at.Errorf("only a status below 300 can mean done or pending")
		}
	}
}
