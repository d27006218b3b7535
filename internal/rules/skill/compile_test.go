package skill_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/limit"
)

// wantProblem checks that a skill is refused with the wanted words or, if there are none, that it compiles.
func wantProblem(t *testing.T, text, want string) {
	t.Helper()
	s, err := compile(text)
	if (err == nil) != (want == "") || (s == nil) != (want != "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestCompileSteps(t *testing.T) {
	for name, c := range map[string]struct{ step, want string }{
		"Critical tool":         {"tool: delete_customer", "skill.yaml:6: delete_customer is Critical"},
		"Critical tool, unused": {"{ when: false, tool: delete_customer }", "is Critical"},
		"unknown tool":          {"tool: drop_tables", "an unknown tool is Critical"},
		"lookup tool":           {"{ tool: find_customer, args: { id: order.id } }", "could find any customer"},
		"slot as an amount":     {"{ tool: refund, args: { id: order.id, amount: slots.amount } }", "the customer can choose"},
		"setting the customer":  {`{ tool: orders, args: { customer: "'c2'" } }`, `no parameter "customer"`},
		"missing argument":      {"tool: cancel", "needs the argument id"},
		"unquoted number":       {"{ tool: cancel, args: { id: 1001 } }", "of type int, but string is needed"},
		"unquoted text":         {"{ tool: cancel, args: { id: abc } }", "'single quotes'"},
		"null argument":         {"{ tool: cancel, args: { id: ~ } }", "skill.yaml:6:"},
		"undeclared field":      {"require: order.secret == ''", "undefined field 'secret'"},
		"id of the slots":       {"{ id: slots, tool: orders }", "is taken"},
		"id of the ticket":      {"{ id: ticket, tool: orders }", "is taken"},
		"id of an earlier step": {"{ id: order, tool: orders }", "is taken"},
		"id with a dot":         {"{ id: ticket.text, tool: orders }", "must start with a lower-case letter"},
		"own result in when":    {"{ id: more, when: size(more) > 0, tool: orders }", "undeclared reference"},
		"unquoted boolean":      {"{ when: true, tool: orders }", ""},
		"number as a condition": {"{ when: 1, tool: orders }", "bool is needed"},
		"empty when":            {"when:\n    tool: orders", "this condition is empty"},
		"empty require":         {"tool: orders\n    require:", "this condition is empty"},
		"unquoted negation":     {"tool: orders\n    when: !has(order.tracking)", "skill.yaml:7: YAML reads !has(order.tracking) as a tag"},
		"misspelt key":          {"{ tool: orders, requires: 'false' }", "check its spelling"},
		"nothing to do":         {"id: idle", "a step needs a `tool`"},
		"reply through args":    {"{ tool: send_ticket_reply, args: { text: ticket.text } }", "takes `reply` or `ask`"},
		"reply and ask":         {"{ tool: send_ticket_reply, reply: { en: a }, ask: { en: b } }", "either `reply` or `ask`"},
		"empty reply":           {"{ tool: send_ticket_reply, reply: { en: ~ } }", "this text is empty"},
		"reply by region":       {"{ tool: send_ticket_reply, reply: { pt-BR: a } }", "regions belong in"},
		"record in a reply":     {"{ tool: send_ticket_reply, reply: { en: '{{ order }}' } }", "name one of its fields"},
		"oversized reply":       {"{ tool: send_ticket_reply, reply: { en: " + strings.Repeat("a", limit.TextBytes+1) + " } }", "over the limit"},
		"else by another word":  {"{ require: 'true', else: ignore }", "the word escalate"},
		"else twice over":       {"{ require: 'true', else: { escalate: {}, reply: { en: a } } }", "only one of"},
	} {
		t.Run(name, func(t *testing.T) { wantProblem(t, reads+"  - "+c.step, c.want) })
	}
}

func TestCompileNeeds(t *testing.T) {
	for needs, want := range map[string]string{
		"order_id: { candidates: recent }":          "",
		"order_id:":                                 "",
		"iban: {}":                                  "slots.yaml declares amount, order_id",
		"order_id: { candidates: get_order }":       "candidates come from",
		"order_id: { candidates: cancel }":          "candidates come from",
		"order_id: { candidates: nicknames }":       "a trusted `label`",
		"amount: { candidates: recent }":            "id: money",
		"order_id: { candidates: delete_customer }": "is Critical",
	} {
		t.Run(needs, func(t *testing.T) { wantProblem(t, "\nsteps: [tool: orders]\nneeds:\n  "+needs, want) })
	}
}

func TestCompileLimitsSteps(t *testing.T) {
	steps := func(n int) string { return "\nsteps:" + strings.Repeat("\n  - tool: orders", n) }
	wantProblem(t, steps(0), "from 1 to")
	wantProblem(t, steps(limit.SkillSteps), "")
	wantProblem(t, steps(limit.SkillSteps+1), "from 1 to")
}

func TestVersionFollowsMeaningNotLayout(t *testing.T) {
	version := func(text string) string {
		s, err := compile(text)
		if err != nil {
			t.Fatal(err)
		}
		return s.Version
	}
	base := version("\nsteps: [{ tool: orders, when: 'true' }]")
	if version("\ndescription: Lists.\nsteps:\n  # all of them\n  - when: true\n    tool: orders") != base {
		t.Error("layout changed the version, which would void waiting approvals")
	}
	if version("\nsteps: [{ tool: orders, when: 'false' }]") == base {
		t.Error("a new condition kept the version")
	}
}
