package tool

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/value"
)

// A Response is what an API or an MCP server answered.
type Response struct {
	// Status is HTTP's, and 0 from an MCP server.
	Status int
	// IsError is MCP's.
	IsError bool
	// Body is decoded JSON, with numbers kept as written. It is nil if the answer wasn't JSON.
	Body any
}

func (r Response) String() string {
	if r.Status != 0 {
		return "status " + strconv.Itoa(r.Status)
	}
	return "is_error " + strconv.FormatBool(r.IsError)
}

// A Result says where in a response the declared fields are. A path is keys or indexes joined by dots.
type Result struct {
	// Rows leads to the row, or the list of rows. By default that is the whole body.
	Rows string `yaml:"rows"`
	// Fields gives a path within the row to each field that has another name there.
	Fields map[string]string `yaml:"fields"`
	// Owner leads, within the row, to the customer's id. Other customers' rows are dropped.
	Owner string `yaml:"owner"`
	// More leads to what the API sets when there is a further page. The call then fails rather than see a part.
	More string `yaml:"more"`
}

// Rows returns the declared fields of a response.
func (c Call) Rows(r Response) ([]value.Row, error) {
	where := c.Tool.Remote.Result
	if more := find(r.Body, where.More); where.More != "" && more != nil && more != false && more != "" {
		return nil, c.Failf("the result has more than one page")
	}
	// What is absent is never taken for "none", which a skill may be testing for.
	found, present := lookUp(r.Body, where.Rows)
	items, isList := found.([]any)
	if !isList && (c.Tool.Many || r.Body == nil || !present) {
		return nil, c.Failf("the response is not the JSON that the tool declares")
	} else if !isList && found != nil {
		items = []any{found}
	}
	var raw []map[string]any
	for _, item := range items {
		object, ok := item.(map[string]any)
		if !ok {
			return nil, c.Failf("a row of the response is not a JSON object")
		}
		switch owner, present := lookUp(object, where.Owner); {
		case where.Owner == "":
		case !present || owner != nil && !isScalar(owner):
			return nil, c.Failf("a row of the response has no owner at %s", where.Owner)
		case owner == nil || fmt.Sprint(owner) != c.Customer:
			continue
		}
		row := maps.Clone(object)
		for name, path := range where.Fields {
			row[name] = find(object, path)
		}
		for name, field := range c.Tool.Returns {
			if row[name] != nil && !isScalar(row[name]) && !field.Type.IsList() {
				return nil, c.Failf("field %s holds a JSON object or list; give a path into it under `result`", name)
			}
		}
		raw = append(raw, row)
	}
	return c.Result(raw)
}

func isScalar(v any) bool {
	switch v.(type) {
	case nil, map[string]any, []any:
		return false
	default:
		return true
	}
}

// find returns nil where a path leads nowhere.
func find(v any, path string) any {
	v, _ = lookUp(v, path)
	return v
}

// lookUp tells a path that leads nowhere from one that meets a null.
func lookUp(v any, path string) (_ any, present bool) {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		object, _ := v.(map[string]any)
		list, _ := v.([]any)
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(list) {
			v = list[i]
		} else if v == nil {
			break
		} else if v, present = object[key]; !present {
			return nil, false
		}
	}
	return v, true
}

// Responses say what a write's answers mean. One that matches none of them, or several, is an unknown result.
type Responses struct {
	Done    []Pattern `yaml:"done"`
	Pending []Pattern `yaml:"pending"`
	Failed  []Pattern `yaml:"failed"`
}

// A Pattern matches a response that has, at each key, the given value or one of a list.
// A key is `http` for the status, `is_error`, or a path in the body.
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

// Meaning returns what a response says.
func (rs Responses) Meaning(r Response) Meaning {
	var matched []Meaning
	for meaning, patterns := range map[Meaning][]Pattern{Done: rs.Done, Pending: rs.Pending, Failed: rs.Failed} {
		if slices.ContainsFunc(patterns, r.matches) {
			matched = append(matched, meaning)
		}
	}
	// A server's error says nothing of the write, and no refusal is a success, whatever its body.
	refused := r.IsError || r.Status >= 300
	if len(matched) != 1 || r.Status >= 500 || refused && matched[0] != Failed {
		return Unknown
	}
	return matched[0]
}

func (r Response) matches(p Pattern) bool {
	for key, wanted := range p {
		actual := find(r.Body, key)
		switch key {
		case "http":
			actual = r.Status
		case "is_error":
			actual = r.IsError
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

func (rs Responses) check(at source.Node, isHTTP bool) {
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

func checkStatuses(at source.Node, statuses []any, meanFailure bool) {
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
