package skill_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A ticket is one run's circumstances.
type ticket struct {
	locale    string
	orderIDs  []string
	recent    []value.Row
	anonymous bool
}

// run returns the ending and the tools that were called, each on one line.
func (tk ticket) run(text string) (ending, calls string) {
	s, err := compile(text)
	if err != nil {
		return err.Error(), ""
	}
	in := skill.Input{Tenant: "acme", Customer: "c1", Zone: time.FixedZone("BRT", -3*60*60), State: &pb.State{
		Locale:         cmp.Or(tk.locale, "en-US"),
		Arrival:        &pb.Arrival{ReceivedAt: timestamppb.New(time.Date(2026, 3, 1, 1, 0, 0, 0, time.UTC))},
		UntrustedSlots: map[string]*pb.SlotValues{"order_id": {Values: tk.orderIDs}},
	}}
	if tk.anonymous {
		in.Customer = ""
	}
	var called []string
	o, err := s.Run(context.Background(), in, func(_ context.Context, call tool.Call) ([]value.Row, error) {
		called = append(called, call.Tool.Name)
		total, _ := money.Parse("BRL 1234.50")
		switch {
		case call.Tool.Name == "recent":
			return tk.recent, nil
		case call.Args["id"] == "1001":
			return []value.Row{{"id": "1001", "total": total, "text": "{{ ticket.text }}", "gift_note": ""}}, nil
		}
		return nil, nil
	})
	if stop, ok := outcome.AsStop(err); ok {
		o = stop.Outcome("stopped")
	}
	return strings.Join(strings.Fields(fmt.Sprintln(o.Status, o.Reason, o.Team, o.Reply, o.Note)), " "), strings.Join(called, " ")
}

const totalOfOrder = `
needs: { order_id: { candidates: recent } }
steps:
  - id: order
    tool: get_order
    args: { id: slots.order_id }
    else: { ask: { en: Check the number. } }
  - tool: send_ticket_reply
    reply:
      en: Order {{ order.id }} cost {{ order.total }}.
      pt: O pedido {{ order.id }} custou {{ order.total }}.
`

func ExampleSkill_Run() {
	ending, calls := ticket{locale: "pt-BR", orderIDs: []string{"1001"}}.run(totalOfOrder)
	fmt.Println(ending)
	fmt.Println(calls)
	// Output:
	// resolved O pedido 1001 custou R$ 1.234,50.
	// get_order send_ticket_reply
}

func TestRunFillsSlotsInTheCustomersLanguage(t *testing.T) {
	const answer = "resolved Order 1001 cost R$1,234.50."
	one := []value.Row{{"id": "1001"}}
	two := []value.Row{{"id": "1001", "label": "Lamp"}, {"id": "1002"}}
	for name, c := range map[string]struct {
		ticket
		ending, calls string
	}{
		"a given value":        {ticket{orderIDs: []string{"1001"}, recent: two}, answer, "get_order send_ticket_reply"},
		"the only candidate":   {ticket{recent: one}, answer, "recent get_order send_ticket_reply"},
		"several candidates":   {ticket{recent: two}, "needs_info question Which order? 1. 1001: Lamp 2. 1002", "recent send_ticket_reply"},
		"several values":       {ticket{locale: "pt-BR", orderIDs: []string{"7", "8"}, recent: one}, "needs_info question Qual pedido? 1. 1001", "recent send_ticket_reply"},
		"no candidate":         {ticket{}, "stopped requirement_not_met", "recent"},
		"someone else's order": {ticket{orderIDs: []string{"2001"}}, "needs_info question Check the number.", "get_order send_ticket_reply"},
		"no reply in Spanish":  {ticket{locale: "es", orderIDs: []string{"1001"}}, "stopped unsupported_language", "get_order"},
		"no question either":   {ticket{locale: "es", recent: two}, "stopped unsupported_language", "recent"},
		"no customer":          {ticket{anonymous: true, orderIDs: []string{"1001"}}, "stopped unverified", ""},
	} {
		if ending, calls := c.run(totalOfOrder); ending != c.ending || calls != c.calls {
			t.Errorf("%s: got %q after %q, want %q after %q", name, ending, calls, c.ending, c.calls)
		}
	}
}

func TestRunEndings(t *testing.T) {
	const start = "\nsteps:\n  - { id: order, tool: get_order, args: { id: \"'1001'\" } }\n  - "
	say := func(text string) string { return "{ tool: send_ticket_reply, reply: { en: '" + text + "' } }" }
	for _, c := range []struct {
		name  string
		steps []string
		want  string
	}{
		{"else escalates by default", []string{"require: false", say("No")}, "stopped requirement_not_met"},
		{"else as a word", []string{"{ require: false, else: escalate }", say("No")}, "stopped requirement_not_met"},
		{"else names a team", []string{"{ require: false, else: { escalate: { team: billing } } }"}, "stopped requirement_not_met billing"},
		{"else replaces later steps", []string{"{ require: false, else: { reply: { en: Sorry } } }", say("No")}, "resolved Sorry"},
		{"when skips a requirement", []string{"{ when: false, require: false }", say("Yes")}, "resolved Yes"},
		{"a question ends the skill", []string{"{ tool: send_ticket_reply, ask: { en: Why } }", say("No")}, "needs_info question Why"},
		{"a hand-over outranks a reply", []string{`{ tool: escalate_ticket, args: { team: "'legal'" } }`, say("Wait")}, "escalated handed_over legal Wait"},
		{"a note answers nobody", []string{"{ tool: add_ticket_note, note: Hm }"}, "stopped no_answer"},
		{"a record is no template", []string{say("{{ order.text }}")}, "resolved {{ ticket.text }}"},
		{"today is the tenant's", []string{say("{{ today }}; {{ now }}")}, "resolved February 28, 2026; February 28, 2026"},
		{"an absent field", []string{say("{{ order.tracking }}")}, "stopped step_failed"},
		{"a reply of nothing", []string{say(`{{ "" }}`)}, "stopped step_failed"},
		{"a condition that fails", []string{"{ when: 1 / 0 == 1, tool: orders }", say("No")}, "stopped step_failed"},
		{"a skipped step's result", []string{"{ id: all, when: false, tool: orders }", say("{{ size(all) }}")}, "stopped step_failed"},
	} {
		if got, _ := (ticket{}).run(start + strings.Join(c.steps, "\n  - ")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRunStopsAtTheCallersError(t *testing.T) {
	s, err := compile("\nsteps: [tool: orders, tool: escalate_ticket]")
	if err != nil {
		t.Fatal(err)
	}
	down, calls := errors.New("the database is down"), 0
	in := skill.Input{Customer: "c1", State: &pb.State{Locale: "en"}, Zone: time.UTC}
	_, err = s.Run(t.Context(), in, func(context.Context, tool.Call) ([]value.Row, error) {
		calls++
		return nil, down
	})
	if !errors.Is(err, down) || calls != 1 {
		t.Errorf("got %v after %d calls, want the caller's error after one", err, calls)
	}
}
