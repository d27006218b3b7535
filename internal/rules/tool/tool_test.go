package tool_test

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A declaration holds a tool's YAML by key, so that a test can state only what it changes.
type declaration map[string]string

const own = " WHERE tenant = :tenant AND customer = :customer"

var (
	read = declaration{
		"name": "get", "risk": "low", "scope": "customer", "database": "shared",
		"params": "{ id: string }", "returns": "{ one: { id: string } }", "sql": "SELECT id FROM t" + own,
	}
	write = read.with("risk", "high").with("sql", "DELETE FROM t"+own+" RETURNING id").with("simulate", read["sql"])
)

func (d declaration) with(key, text string) declaration {
	d = maps.Clone(d)
	d[key] = text
	return d
}

func (d declaration) compile() (*tool.Tool, error) {
	var text strings.Builder
	for key, v := range yamlfile.Sorted(d) {
		fmt.Fprintf(&text, "%s: %s\n", key, v)
	}
	var problems yamlfile.Problems
	var t *tool.Tool
	for _, doc := range problems.Parse("tools.yaml", text.String()) {
		t = tool.Compile(doc, tool.Backends{Databases: map[string]tool.Database{"shared": {SQLite: "a.db"}, "dedicated": {SQLite: "b.db", Dedicated: true}}})
	}
	return t, problems.Err()
}

func TestCompile(t *testing.T) {
	for name, c := range map[string]struct {
		declaration
		want string
	}{
		"a read":                     {read, ""},
		"a write":                    {write.with("once", "[id]"), ""},
		"Critical needs no simulate": {write.with("risk", "critical").with("simulate", ""), ""},
		"dedicated needs no tenant":  {read.with("database", "dedicated").with("sql", "SELECT :customer AS id"), ""},

		"Low that writes":           {read.with("sql", write["sql"]), "tools.yaml:7: a low tool only reads"},
		"Low that writes in a WITH": {read.with("sql", "WITH x AS (SELECT 1) "+write["sql"]), "only reads"},
		"Low that writes second":    {read.with("sql", read["sql"]+"; "+write["sql"]), "only reads"},
		"Low that hides a write":    {read.with("sql", read["sql"]+" AND [']; "+write["sql"]+", [']"), "only reads"},
		"Low with simulate":         {read.with("simulate", read["sql"]), "remove `simulate`"},
		"Low with once":             {read.with("once", "[id]"), "a tool that writes"},
		"Low without returns":       {read.with("returns", ""), "needs `returns`"},
		"simulate that writes":      {write.with("simulate", write["sql"]), "simulation changes nothing"},
		"no simulate":               {write.with("simulate", ""), "needs `simulate`"},
		"no RETURNING":              {write.with("sql", "DELETE FROM t"+own), "needs RETURNING"},
		"not about rows":            {write.with("sql", "ATTACH :tenant AS :customer; "+write["sql"]), "only SELECT, INSERT"},

		"no tenant":                 {read.with("sql", "SELECT :customer"), "must use :tenant"},
		"no customer":               {read.with("sql", "SELECT :tenant"), "must use :customer"},
		"dedicated, no customer":    {read.with("database", "dedicated").with("sql", "SELECT 1"), "must use :customer"},
		"customer in a comment":     {read.with("sql", "SELECT :tenant /* :customer */"), "must use :customer"},
		"customer in a string":      {read.with("sql", "SELECT :tenant, ':customer'"), "must use :customer"},
		"customer in brackets":      {read.with("sql", "SELECT :tenant AS [:customer]"), "must use :customer"},
		"one statement unscoped":    {write.with("sql", "DELETE FROM u; "+write["sql"]), "must use :tenant"},
		"simulate unscoped":         {write.with("simulate", "SELECT id FROM t"), "must use :tenant"},
		"customer in a tenant tool": {read.with("scope", "tenant"), ":customer is not a parameter"},
		"tenant as a parameter":     {read.with("params", "{ tenant: string }"), "binds :tenant itself"},
		"customer as a parameter":   {read.with("params", "{ customer: string }"), "binds :customer itself"},
		"half of an amount":         {write.with("params", "{ sum: money, sum_minor: untrusted int }"), "binds :sum_minor from sum"},

		"no risk":             {read.with("risk", ""), "must be low, medium, high or critical"},
		"no scope":            {read.with("scope", ""), "must be customer, tenant or lookup"},
		"a built-in's name":   {read.with("name", "send_ticket_reply"), "is built in"},
		"unknown type":        {read.with("params", "{ id: float }"), "unknown type"},
		"unknown database":    {read.with("database", ""), "dedicated, shared"},
		"one and many":        {read.with("returns", "{ one: { id: int }, many: { id: int } }"), "not both"},
		"once on an optional": {write.with("params", "{ id: optional string }").with("once", "[id]"), "required parameters"},
		"lookup that writes":  {write.with("scope", "lookup"), "a lookup must be low"},
	} {
		got, err := c.compile()
		if (got == nil) != (c.want != "") || (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestWhatIsUnknownIsCritical(t *testing.T) {
	parsed, err := tool.ParseRisk("LOW")
	if err == nil || parsed != tool.Critical || tool.NewCatalog().Risk("other") != tool.Critical || tool.Risk(0).String() != "critical" {
		t.Error("an unknown level or tool counts as less than Critical")
	}
}

func TestBindTakesTenantAndCustomerFromTheRuntime(t *testing.T) {
	get, err := read.with("params", "{ sum: money, day: date, id: optional string }").
		with("sql", "SELECT :sum, :sum_minor, :sum_currency, :day, :id"+own).compile()
	if err != nil {
		t.Fatal(err)
	}
	sum, _ := money.Parse("USD 49.90")
	call := tool.Call{Subject: tool.Subject{Tenant: "acme", Customer: "c1"}, Tool: get, Args: value.Row{
		"sum": sum, "day": time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), "tenant": "loja", "customer": "c2",
	}}
	want := []any{"49.90", int64(4990), "USD", "2026-03-01", nil, "acme", "c1"}
	if got := call.Bind(get.SQL.Read); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAResultFailsRatherThanBeCutShort(t *testing.T) {
	for name, c := range map[string]struct {
		many  bool
		rows  int
		id    any
		fails bool
	}{
		"the most rows":       {true, limit.ResultRows, "a", false},
		"too many rows":       {true, limit.ResultRows + 1, "a", true},
		"too many bytes":      {true, 2, strings.Repeat("a", limit.ResultBytes/2), true},
		"two rows for one":    {false, 2, "a", true},
		"NULL where required": {false, 1, nil, true},
	} {
		raw := make([]map[string]any, c.rows)
		for i := range raw {
			raw[i] = map[string]any{"id": c.id}
		}
		_, err := tool.Call{Tool: &tool.Tool{Many: c.many, Returns: value.Fields{"id": {Type: value.String}}}}.Result(raw)
		if _, stopped := outcome.AsStop(err); stopped != c.fails {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
