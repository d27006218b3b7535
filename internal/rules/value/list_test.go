package value_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/interlock/interlock/internal/rules/value"
)

func TestListsAreReadFromJSONArrays(t *testing.T) {
	for _, c := range []struct {
		typ   value.Type
		given any
		want  []any // nil if it is refused
	}{
		{value.StringList, `["a", "a", "b\"]"]`, []any{"a", "a", `b"]`}},
		{value.StringList, []byte(`[12]`), []any{"12"}},
		{value.StringList, `[]`, []any{}},
		{value.IntList, []any{1.0, "2"}, []any{int64(1), int64(2)}},
		{value.IntList, `[9007199254740993]`, []any{int64(9007199254740993)}},
		{value.IntList, `[1.5]`, nil},
		{value.IntList, `["a"]`, nil},
		{value.StringList, `a`, nil},
		{value.StringList, `null`, nil},
		{value.StringList, `[null]`, nil},
		{value.StringList, `[["a"]]`, nil},
		{value.StringList, `["a"] ["b"]`, nil},
		{value.StringList, "[\"\xff\"]", nil},
	} {
		row, err := value.Fields{"v": {Type: c.typ}}.Row(map[string]any{"v": c.given})
		if got, _ := row["v"].([]any); !reflect.DeepEqual(got, c.want) || (err == nil) != (c.want != nil) {
			t.Errorf("%s from %q = %v, %v; want %v", c.typ, c.given, got, err, c.want)
		}
	}
}

func TestListsCrossTheWireAsArrays(t *testing.T) {
	fields := value.Fields{"ids": {Type: value.StringList}, "lines": {Type: value.IntList}, "none": {Type: value.IntList}}
	row := value.Row{"ids": []any{"007", `a","b`}, "lines": []any{int64(2), int64(math.MaxInt64)}, "none": []any{}}
	wire := fields.Struct(row)
	if got, err := fields.Row(wire.AsMap()); err != nil || !reflect.DeepEqual(got, row) || wire.Fields["ids"].GetListValue() == nil {
		t.Errorf("%v came back as %v, %v", wire, got, err)
	}
}
