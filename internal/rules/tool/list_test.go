package tool_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

func TestListsAreBoundAsJSON(t *testing.T) {
	compiled, err := read.with("params", "{ ids: optional list of string }").with("sql", "SELECT id FROM t, json_each(:ids)"+own).compile()
	if err != nil {
		t.Fatal(err)
	}
	for want, args := range map[any]value.Row{
		`["a","a","b\",\"c"]`: {"ids": []any{"a", "a", `b","c`}},
		`[]`:                  {"ids": []any(nil)},
		nil:                   {},
	} {
		if got := (tool.Call{Tool: compiled, Args: args}).Bind(compiled.SQL.Read)[0]; got != want {
			t.Errorf("%v is bound as %#v, want %#v", args, got, want)
		}
	}
}

func TestListDeclarationsThatAreRefused(t *testing.T) {
	for want, d := range map[string]declaration{
		`unknown type "list of money"`:       write.with("params", "{ amounts: list of money }"),
		`unknown type "list of list of int"`: write.with("params", "{ ids: list of list of int }"),
		"can't name the list ids":            write.with("params", "{ ids: list of string }").with("once", "[ids]"),
	} {
		if _, err := d.compile(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
