package tool

import (
	"strconv"
	"strings"
)

// isScalar reports whether decoded JSON is a text, a boolean or an exact number.
func isScalar(v any) bool {
	switch v.(type) {
	case nil, map[string]any, []any, Rounded:
		return false
	default:
		return true
	}
}

// find returns the value at a path in decoded JSON, or nil if there is none. A path is keys or indexes joined by dots.
func find(v any, path string) any {
	v, _ = lookUp(v, path)
	return v
}

// lookUp is like find, but tells a path that leads nowhere from one that meets a null, which counts as present.
func lookUp(v any, path string) (_ any, present bool) {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		if v == nil {
			return nil, true
		}
		list, _ := v.([]any)
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(list) {
			v = list[i]
			continue
		}
		object, _ := v.(map[string]any)
		v, present = object[key]
		if !present {
			return nil, false
		}
	}
	return v, true
}
