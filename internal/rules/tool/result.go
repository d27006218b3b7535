package tool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/rules/value"
)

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

// paths lists the paths that start at the top of the response.
func (where Result) paths(t *Tool) []string {
	if where.Rows != "" || t.Many {
		return []string{where.Rows, where.More}
	}
	paths := slices.AppendSeq([]string{where.Owner, where.More}, maps.Values(where.Fields))
	for name := range t.Returns {
		paths = append(paths, cmp.Or(where.Fields[name], name))
	}
	return paths
}

// Rows returns the declared fields of a response.
func (c Call) Rows(r Response) ([]value.Row, error) {
	where := c.Tool.Remote.Result
	documents, areItems := r.documents(where.paths(c.Tool))
	if len(documents) == 0 && where.Rows != "" {
		return nil, c.notAsDeclared()
	}
	var raw []map[string]any
	for _, document := range documents {
		objects, err := c.findRows(document, areItems)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			row, err := c.readRow(object)
			if err != nil {
				return nil, err
			}
			if row != nil {
				raw = append(raw, row)
			}
		}
	}
	return c.Result(raw)
}

func (c Call) notAsDeclared() error {
	return c.Failf("the response is not the JSON that the tool declares")
}

// findRows returns the rows in one of a response's JSON values. If they are absent, the call fails:
// a skill may act on there being no rows, so only an empty list or a null may mean that.
func (c Call) findRows(document any, isItem bool) ([]any, error) {
	where := c.Tool.Remote.Result
	if where.hasMorePages(document) {
		return nil, c.Failf("the result has more than one page")
	}
	found, present := lookUp(document, where.Rows)
	if list, ok := found.([]any); ok {
		return list, nil
	}
	// An item can be a row of a list, or a null that says that there is no row.
	isWholeItem := isItem && where.Rows == ""
	switch {
	case !present:
		return nil, c.notAsDeclared()
	case document == nil && !isWholeItem: // the response had no JSON
		return nil, c.notAsDeclared()
	case c.Tool.Many && (found == nil || !isWholeItem): // a list was declared, and this is neither a list nor an item of one
		return nil, c.notAsDeclared()
	case found == nil:
		return nil, nil
	default:
		return []any{found}, nil
	}
}

func (where Result) hasMorePages(document any) bool {
	if where.More == "" {
		return false
	}
	more := find(document, where.More)
	return more != nil && more != false && more != ""
}

// readRow returns a row with its fields under their declared names, or nil if the row is another customer's.
func (c Call) readRow(found any) (map[string]any, error) {
	where := c.Tool.Remote.Result
	object, ok := found.(map[string]any)
	if !ok {
		return nil, c.Failf("a row of the response is not a JSON object")
	}
	if where.Owner != "" {
		owner, present := lookUp(object, where.Owner)
		if !present || (owner != nil && !isScalar(owner)) {
			return nil, c.Failf("a row of the response has no owner at %s", where.Owner)
		}
		if owner == nil || fmt.Sprint(owner) != c.Customer {
			return nil, nil
		}
	}
	row := maps.Clone(object)
	for name, path := range where.Fields {
		row[name] = find(object, path)
	}
	for name, field := range c.Tool.Returns {
		// An amount that is declared in minor units is missing if those are. Drop any number under its own name,
		// which would be read as whole units.
		inMinorUnits := field.Type == value.Money && where.Fields[name] == "" && where.Fields[name+"_minor"] != ""
		if inMinorUnits && row[name+"_minor"] == nil {
			delete(row, name)
		}
		if row[name] == (Rounded{}) {
			return nil, c.Failf("field %s is a number too large to arrive exactly; have the server send it as text", name)
		}
		if row[name] != nil && !isScalar(row[name]) && !field.Type.IsList() {
			return nil, c.Failf("field %s holds a JSON object or list; give a path into it under `result`", name)
		}
	}
	return row, nil
}
