package tool

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/money"
)

// Values are what the ":name" references in an http or mcp request stand for.
type Values struct {
	call     Call
	bindings map[string]any
}

// Values returns the call's values for its request.
// It fails if the call sends an amount that its back end's minor units can't express.
func (c Call) Values() (Values, error) {
	bindings := c.bindings()
	for name, arg := range c.Args {
		switch arg := arg.(type) {
		case []any: // bindings has a list as text, which only SQL needs
			bindings[name] = append([]any{}, arg...)
		case money.Amount:
			minor, err := c.Tool.decimals.Minor(arg)
			if err != nil && slices.Contains(c.Tool.Remote.sent, name+"_minor") {
				return Values{}, c.Failf("%v", err)
			}
			bindings[name+"_minor"] = minor
		}
	}
	return Values{c, bindings}, nil
}

// Fill returns a part of a request with the call's values in place.
func Fill[V any](values Values, part map[string]V) map[string]any {
	return fillMap(part, func(name string) any { return values.bindings[name] })
}

// references returns the names after the colons in a request's values, however deep.
func references(values ...any) (names []string) {
	for _, v := range values {
		fill(v, func(name string) any {
			names = append(names, name)
			return nil
		})
	}
	return names
}

// fill copies a request's values with each ":name" replaced. A key whose value is missing is left out.
// A value that is put in is not searched for references, so a customer's ":tenant" stays text.
func fill(v any, bound func(name string) any) any {
	switch v := v.(type) {
	case string:
		if literal, escaped := strings.CutPrefix(v, "::"); escaped {
			return ":" + literal
		}
		if name, isReference := strings.CutPrefix(v, ":"); isReference {
			return bound(name)
		}
	case []string:
		return fillList(v, bound)
	case []any:
		return fillList(v, bound)
	case map[string]string:
		return fillMap(v, bound)
	case map[string]any:
		return fillMap(v, bound)
	}
	return v
}

func fillList[V any](list []V, bound func(string) any) []any {
	filled := make([]any, len(list))
	for i, item := range list {
		filled[i] = fill(item, bound)
	}
	return filled
}

func fillMap[V any](m map[string]V, bound func(string) any) map[string]any {
	filled := map[string]any{}
	for key, item := range m {
		isLiteralNull := any(item) == nil
		if v := fill(item, bound); v != nil || isLiteralNull {
			filled[key] = v
		}
	}
	return filled
}
