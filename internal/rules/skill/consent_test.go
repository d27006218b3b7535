package skill_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func steps(list ...string) string {
	return reads + "  - { " + strings.Join(list, " }\n  - { ") + " }\n"
}

func TestAChangeNeedsAConfirmationThatShowsIt(t *testing.T) {
	const cancel, shown = `tool: cancel, args: { id: order.id }`, `confirm: { en: "Cancel {{ order.id }}?" }`
	for name, c := range map[string]struct {
		text, problem string
		// unasked says that format 1 names the skill.
		unasked bool
	}{
		"stated":              {steps(shown, cancel), "", false},
		"spelt another way":   {steps(`confirm: { en: "{{all.map(o,o.id)[(0)]+\"\"}}?" }`, `tool: cancel, args: { id: "all.map(o, o.id)[0] + ''" }`), "", false},
		"harmless":            {steps(`tool: resend, args: { id: order.id }`), "", false},
		"left to a person":    {steps(`tool: refund, args: { id: order.id }`), "", false},
		"a fixed word":        {steps(shown, `tool: close, args: { id: order.id, reason: "'customer'" }`), "", false},
		"the same condition":  {steps(shown+`, when: "size(all) > 1"`, cancel+`, when: "size(all)>1"`), "", false},
		"the customer's own":  {steps(`confirm: { en: "Write {{ ticket.text }}?" }`, `tool: set_gift_note, args: { note: ticket.text }`), "", false},
		"none":                {steps(cancel), "must say yes first", true},
		"vague":               {steps(`confirm: { en: "Shall I go on?" }`, cancel), "add {{ order.id }}", true},
		"vague in Portuguese": {steps(`confirm: { en: "{{ order.id }}?", pt: "Posso?" }`, cancel), "add {{ order.id }}", true},
		"another order":       {steps(`confirm: { en: "{{ all[0].id }}?" }`, cancel), "add {{ order.id }}", true},
		"hidden":              {steps(`confirm: { en: "{{ false ? order.id : '' }}?" }`, cancel), "add {{ order.id }}", true},
		"only fixed words":    {steps(`confirm: { en: "Go on?" }`, `tool: cancel, args: { id: "'1003'" }`), "add {{ '1003' }}", true},
		"a fixed number":      {steps(shown, `tool: close, args: { id: order.id, reason: "'1001'" }`), "add {{ '1001' }}", true},
		"no arguments":        {steps(`confirm: { en: "Shall I go on?" }`, `tool: leave`), "takes no arguments", true},
		"a second write":      {steps(shown, cancel, `tool: cancel, args: { id: "all[0].id" }`), "add {{ all[0].id }}", true},
		"a High amount":       {steps(shown, `tool: refund, args: { id: order.id, amount: "money('USD 5')" }`), "add {{ money('USD 5') }}", false},
		"only sometimes":      {steps(shown+`, when: "size(all) > 1"`, cancel), "when `confirm` is skipped", true},
		"from a write":        {steps(shown, "id: done, "+cancel, `tool: cancel, args: { id: done.id }`), "depends on an earlier write", true},
	} {
		if _, err := compileIn(c.text, false); (err == nil) != (c.problem == "") || !strings.Contains(fmt.Sprint(err), c.problem) {
			t.Errorf("%s: got %v, want %q", name, err, c.problem)
		}
		if s, err := compile(c.text); err != nil || (len(s.UnconfirmedWrites) > 0) != c.unasked {
			t.Errorf("%s, in format 1: got %v and %v", name, s, err)
		}
	}
}

func TestAConfirmationHoldsNoOtherCustomersWords(t *testing.T) {
	_, err := compile(steps(`id: like, tool: search_similar_tickets, args: { query: ticket.text }`, `confirm: { en: "{{ like[0].text }}?" }`))
	if !strings.Contains(fmt.Sprint(err), "may be another's") {
		t.Errorf("got %v", err)
	}
}

// note runs a skill that stores the customer's text, and says whether its write counted as confirmed.
func note(t *testing.T, in skill.Input, text, yes string) (o *pb.Outcome, write string) {
	t.Helper()
	s, err := compileIn(`
steps:
  - confirm: { en: 'Write "{{ ticket.text }}"?' }
  - { tool: set_gift_note, args: { note: ticket.text } }`, false)
	if err != nil {
		t.Fatal(err)
	}
	in.Zone, in.State, write = time.UTC, &pb.State{Locale: "en-US", UntrustedInput: text, Confirmed: yes}, "none"
	o, err = s.Run(t.Context(), in, func(_ context.Context, call tool.Call) ([]value.Row, error) {
		if call.Tool.NeedsConsent() {
			write = fmt.Sprint("confirmed: ", call.Confirmed)
		}
		return []value.Row{{"id": "1"}}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return o, write
}

func TestAYesIsBoundToItsCustomerAndArguments(t *testing.T) {
	ana, bob := skill.Input{Customer: "c1", CanAnswer: true}, skill.Input{Customer: "c2", CanAnswer: true}
	const text = "Love\n<b>Ana</b>"
	asked, _ := note(t, ana, text, "")
	if want := `Write "Love ‹b›Ana‹/b›"?`; asked.Reply != want {
		t.Errorf("the question is %q, want %q", asked.Reply, want)
	}
	yes := asked.Question.Confirmation
	for name, c := range map[string]struct {
		in              skill.Input
		text, yes, want string
	}{
		"the same":                {ana, text, yes, "confirmed: true"},
		"another customer":        {bob, text, yes, "none"},
		"a value that looks same": {ana, "Love ‹b›Ana‹/b›", yes, "none"},
		"no conversation":         {skill.Input{Customer: "c1"}, text, yes, "confirmed: false"},
	} {
		if _, got := note(t, c.in, c.text, c.yes); got != c.want {
			t.Errorf("%s: the write is %q, want %q", name, got, c.want)
		}
	}
}
