package expr_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/value"
)

var scope = expr.Scope{}.
	With("rows", expr.Variable{Many: true, Fields: value.Fields{"id": {Type: value.Int}}}).
	With("order", expr.Variable{Fields: value.Fields{
		"total": {Type: value.Money},
		"due":   {Type: value.Date},
		"note":  {Type: value.String, Untrusted: true},
	}})

func values(note string) expr.Values {
	total, _ := money.Parse("USD 0.30")
	rows := make([]value.Row, limit.ResultRows)
	for i := range rows {
		rows[i] = value.Row{"id": int64(i)}
	}
	vars := expr.Values{}
	vars.Set("order", value.Row{"total": total, "due": time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), "note": note})
	vars.Set("rows", rows)
	return vars
}

func recipient(tag string) expr.Recipient {
	l, _ := locale.Parse(tag)
	return expr.Recipient{Locale: l, Zone: time.FixedZone("BRT", -3*60*60)}
}

func ExampleScope_Template() {
	template, _ := scope.Template("{{ order.total }}, {{ order.due }}: {{ [1, 2, 3] }}")
	for _, tag := range []string{"en-US", "pt-BR"} {
		text, _ := template.Render(values(""), recipient(tag))
		fmt.Println(text)
	}
	// Output:
	// $0.30, March 1, 2026: 1, 2 and 3
	// US$ 0,30, 1 de março de 2026: 1, 2 e 3
}

func TestEval(t *testing.T) {
	for text, want := range map[string]string{
		"money('USD 0.10') + money('USD 0.20') == order.total":               "true",
		"order.total - money('USD 1') < money('USD 0')":                      "true",
		"order.total == money('BRL 0.30')":                                   "false",
		"order.total < money('BRL 1')":                                       "can't compare USD with BRL",
		"order.total + money('BRL 1') == order.total":                        "can't add BRL to USD",
		"size(rows.filter(r, r.id > 0).map(r, r.id)) > 0":                    "true",
		"rows.all(a, rows.all(b, rows.all(c, true)))":                        "cost limit exceeded",
		"['a']" + strings.Repeat(".map(a, a + a + a + a)", 16) + "[0] == ''": "cost limit exceeded",
	} {
		e, err := scope.Compile(text, value.Bool)
		if err != nil {
			t.Fatal(err)
		}
		v, err := e.Eval(values(""))
		if got := fmt.Sprint(v, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEvalSpellsAnInstantOneWay(t *testing.T) {
	for typ, want := range map[value.Type]string{value.Timestamp: "2026-03-02T02:00:00Z", value.Date: "2026-03-01"} {
		e, err := scope.Compile("timestamp('2026-03-01T23:00:00-03:00')", typ)
		if err != nil {
			t.Fatal(err)
		}
		if v, err := e.Eval(nil); err != nil || typ.Text(v) != want {
			t.Errorf("as a %s: got %v, %v, want %s", typ, v, err, want)
		}
	}
}

func TestCompileRefusesWhatTheCostLimitCannotStop(t *testing.T) {
	doubled := func(start, step string, n int) string {
		return start + strings.Repeat(".map(a,"+step+")", n) + ".exists(a, a == a)"
	}
	for name, c := range map[string]struct{ text, want string }{
		"a list that doubles":    {doubled("[[1]]", "a+a+a+a", 20), "can't hold lists"},
		"a tree that doubles":    {doubled("[1]", "[a,a,a,a,a,a,a,a]", 12), "can't hold lists"},
		"a type that doubles":    {doubled("[1]", "{a:a}", 14), "keys as literals"},
		"a very deep type":       {doubled("[1]", "[[[[[[[[a]]]]]]]]", 70), "too many lists"},
		"an overlong expression": {strings.Repeat("!", limit.ExpressionBytes) + "true", "exceeds limit"},
	} {
		if _, err := scope.Compile(c.text, value.Bool); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestTemplateProblems(t *testing.T) {
	for text, want := range map[string]string{
		"{{ order.total":              "never closed",
		"{{ }}":                       "Syntax error",
		"{{ rows }}":                  "name one of its fields",
		"{{ 1.5 }}":                   "can't be written",
		"{{ money('USD 1.000,00') }}": "not a decimal number",
		"{{ money('$5') }}":           `write it like "USD 49.90"`,
	} {
		if _, err := scope.Template(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestRenderRefusesAnOversizedText(t *testing.T) {
	template, err := scope.Template("{{ order.note }}!")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := template.Render(values(strings.Repeat("a", limit.TextBytes)), recipient("en")); err == nil {
		t.Error("rendered a text over the limit")
	}
}

// FuzzTemplate checks that a template which counts as trusted reads the same whatever the customer wrote.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		"plain }} text", "{{ order.total }} {{ order.due }}", "{{ order.note }}", "{{ [order].map(o, o.note) }}",
		"{{ [order, null][0] == order }}", "{{ has(order.note) ? rows[0].id : 1 }}", "{{{'a': 1}.a}}",
	} {
		f.Add(seed, "{{ order.total }}")
	}
	f.Fuzz(func(t *testing.T, text, note string) {
		template, err := scope.Template(text)
		if err != nil {
			return
		}
		with, _ := template.Render(values(note), recipient("en"))
		without, _ := template.Render(values(""), recipient("en"))
		if with != without && !template.Taint.Has(expr.Untrusted) {
			t.Errorf("%q counts as trusted, but gives %q or %q", text, with, without)
		}
	})
}
