package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

var tools = func() tool.Catalog {
	params := value.Fields{"id": {Type: value.String}, "amount": {Type: value.Money}, "why": {Type: value.String, Optional: true}}
	c := tool.NewCatalog()
	c["credit"] = &tool.Tool{Name: "credit", Risk: tool.Medium, Scope: tool.Customer, Params: params, Once: []string{"id", "why"}}
	c["refund"] = &tool.Tool{Name: "refund", Risk: tool.High, Scope: tool.Customer, Params: params, Once: []string{"id", "why"}}
	return c
}()

func compile(text string) (*policy.Policy, error) {
	var problems yamlfile.Problems
	at := append(problems.Parse("policy.yaml", text), problems.File("policy.yaml"))[0]
	p := policy.Compile(at, tools, map[string]bool{"invoice": true, "faq": true}, time.UTC)
	return p, problems.Err()
}

func mustCompile(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := compile(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func call(name, amount string) tool.Call {
	a, _ := money.Parse(amount)
	return tool.Call{Subject: tool.Subject{Customer: "c1"}, Tool: tools[name], Args: value.Row{"id": "p1", "amount": a}}
}

func TestCompileProblems(t *testing.T) {
	budget := func(rest string) string { return "budgets: { b: { window: 1d, " + rest + " } }" }
	for text, want := range map[string]string{
		"rules:\n  r:\n    tool: refund\n    risk: medium":                             "policy.yaml:4: policy can raise a level but never lower it",
		"rules: { r: { tool: refund } }":                                               "must be low, medium",
		"rules: { r: { tool: refnud, risk: high } }":                                   "unknown tool",
		"rules: { r: { tool: search_knowledge, risk: high } }":                         "only reads",
		"rules: { r: { tool: credit, risk: high, when: args.amount > 5 } }":            "no matching overload",
		"rules: { r: { tool: credit, risk: high, when: ticket.text == '' } }":          "undeclared reference",
		"rules: { r: { tool: credit, risk: high, when: ~ } }":                          "this condition is empty",
		budget("tools: [refund], per: tenant, max_calls: 1, risk: low"):                "never lower it",
		budget("tools: [refund], per: day, max_calls: 1, risk: high"):                  "customer or tenant",
		budget("tools: [refund], per: tenant, risk: high"):                             "either `max_calls` or `max_amount`",
		budget("tools: [refund], per: tenant, max_amount: 100, risk: high"):            `like "USD 49.90"`,
		budget("tools: [escalate_ticket], per: tenant, max_amount: USD 1, risk: high"): "one required money parameter",
		budget("tools: [send_ticket_reply], per: customer, max_calls: 1, risk: high"):  "must be per tenant",
		"approval_expiry: 24":                   "such as 90m",
		"max_age: 0d":                           "such as 90m",
		"hand_over: { h: { team: legal } }":     "needs `mentions`",
		"hand_over: { h: { intents: [tax] } }":  "intents.yaml has faq, invoice",
		"hand_over: { h: { mentions: ['?'] } }": "no word in it",
		"handover: {}":                          "check its spelling",
	} {
		if _, err := compile(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestJudgeOnlyRaises(t *testing.T) {
	p := mustCompile(t, `
rules:
  a_huge:  { tool: credit, when: "args.amount > money('USD 1000')", risk: critical }
  b_large: { tool: credit, when: "args.amount > money('USD 100')", risk: high }
  c_any:   { tool: credit, risk: medium }
  d_fraud: { tool: refund, when: "args.amount == money('USD 13') && args.why == 'fraud'", risk: critical }
`)
	for name, c := range map[string]struct {
		call tool.Call
		want tool.Risk
	}{
		"at the threshold":           {call("credit", "USD 100"), tool.Medium},
		"a cent over":                {call("credit", "USD 100.01"), tool.High},
		"the highest of several":     {call("credit", "USD 5000"), tool.Critical},
		"another tool's rule":        {call("refund", "USD 5000"), tool.High},
		"incomparable counts as met": {call("credit", "BRL 1"), tool.Critical},
		"absent counts as met":       {call("refund", "USD 13"), tool.Critical},
		"a read":                     {tool.Call{Tool: tool.SearchKnowledge}, tool.Low},
		"a tool of no catalog":       {tool.Call{Tool: &tool.Tool{Name: "other", Risk: tool.Low}}, tool.Critical},
	} {
		r := p.Judge(c.call)
		if r.Risk != c.want || (r.Refusal() != nil) != (c.want == tool.Critical) || (len(r.Grounds) > 0) != (c.want >= tool.High) {
			t.Errorf("%s: got %+v, want %s", name, r, c.want)
		}
	}
}

func TestJudgeChargesBudgets(t *testing.T) {
	p := mustCompile(t, `
budgets:
  calls: { tools: [credit], per: customer, window: 2d, max_calls: 3, risk: high }
  money: { tools: [credit, refund], per: tenant, window: 90m, max_amount: USD 50, risk: critical }
`)
	for _, c := range []struct{ tool, amount, want string }{
		{"credit", "USD 5", "medium, 1 of 3 in 48h0m0s [c1], 500 of 5000 in 1h30m0s []"},
		{"refund", "USD -5", "high, 500 of 5000 in 1h30m0s []"},
		{"refund", "BRL 5", "critical"},
	} {
		r := p.Judge(call(c.tool, c.amount))
		got := r.Risk.String()
		for _, charge := range r.Charges {
			got += fmt.Sprintf(", %d of %d in %s [%s]", charge.Amount, charge.Budget.Max, charge.Budget.Window, charge.Customer)
		}
		if got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.amount, got, c.want)
		}
	}
}

func TestOnceKeyDependsOnlyOnTheToolAndItsOnceArguments(t *testing.T) {
	p := mustCompile(t, "")
	key := func(name, customer, amount, id, why string) string {
		c := call(name, amount)
		c.Customer, c.Args["id"], c.Args["why"] = customer, id, why
		return p.Judge(c).OnceKey
	}
	first := key("refund", "c1", "USD 1", "ab", "c")
	if first == "" || first != key("refund", "c2", "USD 2", "ab", "c") {
		t.Error("another customer or amount could refund the payment again")
	}
	if first == key("refund", "c1", "USD 1", "a", "bc") || first == key("credit", "c1", "USD 1", "ab", "c") {
		t.Error("different calls share a key")
	}
}
