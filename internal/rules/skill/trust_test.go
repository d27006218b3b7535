package skill_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const reads = `
needs: { order_id: {}, amount: {} }
steps:
  - { id: order, tool: get_order, args: { id: slots.order_id } }
  - { id: all, tool: orders }
`

// sinks are the places that nothing from a customer may reach.
var sinks = map[string]func(expression string) string{
	"a High write":       func(e string) string { return fmt.Sprintf("  - { tool: refund, args: { id: %q } }", e) },
	"a Medium write":     func(e string) string { return fmt.Sprintf("  - { tool: cancel, args: { id: %q } }", e) },
	"a tenant-wide read": func(e string) string { return fmt.Sprintf("  - { tool: get_product, args: { id: %q } }", e) },
	"a team":             func(e string) string { return fmt.Sprintf("  - { tool: escalate_ticket, args: { team: %q } }", e) },
	"a reply": func(e string) string {
		return fmt.Sprintf("  - { tool: send_ticket_reply, reply: { en: %q } }", "{{ "+e+" }}")
	},
	"an else": func(e string) string {
		return fmt.Sprintf("  - { require: 'false', else: { ask: { en: %q } } }", "{{ "+e+" }}")
	},
}

func isTrustError(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "the customer can choose") || strings.Contains(err.Error(), "what a customer wrote"))
}

func TestCustomerValuesReachNoSink(t *testing.T) {
	for name, expression := range map[string]string{
		"slot":                     "slots.order_id",
		"ticket text":              "ticket.text",
		"untrusted field":          "order.gift_note",
		"concatenated":             "order.id + slots.order_id",
		"converted":                "string(bytes(ticket.text))",
		"measured":                 "string(ticket.text.size())",
		"picked by index":          "all[int(slots.order_id)].id",
		"picked by condition":      "ticket.text.contains('x') ? 'a' : 'b'",
		"picked by pattern":        "order.id.matches(ticket.text) ? 'a' : 'b'",
		"picked by amount":         "slots.amount > order.total ? 'a' : 'b'",
		"picked by filter":         "all.filter(o, o.id == slots.order_id)[0].id",
		"picked by map key":        "{'a': 'b'}[slots.order_id]",
		"picked by has":            "has(order.gift_note) ? 'a' : 'b'",
		"picked by exists":         "all.exists(o, o.gift_note == 'x') ? 'a' : 'b'",
		"picked by equal records":  "all[1] == all[0] ? 'a' : 'b'",
		"picked by membership":     "all[0] in all ? 'a' : 'b'",
		"picked by equal lists":    "[all[0]] != all ? 'a' : 'b'",
		"record in a list":         "[ticket][0].text",
		"record in a map":          "{'k': ticket}.k.text",
		"record after empty list":  "([] + [ticket])[0].text",
		"record in a conditional":  "(true ? ticket : ticket).text",
		"record renamed":           "[ticket].map(t, t.text)[0]",
		"slots renamed":            "[slots].map(s, s.order_id)[0]",
		"trusted name shadowed":    "[ticket].map(order, order.text)[0]",
		"global behind its shadow": "['x'].map(slots, .slots.order_id)[0]",
		"leading dot":              ".slots.order_id",
	} {
		for sink, step := range sinks {
			if _, err := compile(reads + step(expression)); !isTrustError(err) {
				t.Errorf("%s into %s: got %v, want it refused as untrusted", name, sink, err)
			}
		}
	}
}

func TestARecordCannotPoseAsAnother(t *testing.T) {
	for expression, want := range map[string]string{
		"(false ? order : [ticket, null][0]).text":           "no null",
		"(false ? order : (false ? null : ticket)).text":     "no null",
		"string(dyn(ticket).text)":                           "no single type",
		"string([order, ticket][1].text)":                    "no single type",
		"string({'a': order, 'b': ticket}.b.text)":           "no single type",
		"(false ? order : ticket).text":                      "no matching overload",
		"ticket['text']":                                     "no matching overload",
		"ticket.?text.orValue('')":                           "unsupported syntax",
		"optional.of(ticket).value().text":                   "undeclared reference",
		"cel.bind(t, ticket, t.text)":                        "undeclared reference",
		"ticket.map(key, key)[0]":                            "cannot be range",
		"string(google.protobuf.Value{string_value: 'yes'})": "google.protobuf.Value",
	} {
		if _, err := compile(reads + sinks["a High write"](expression)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", expression, err, want)
		}
	}
}

func TestOwnRecordsReachEverySink(t *testing.T) {
	for _, expression := range []string{
		"'literal'", "order.id", "all[size(all) - 1].id", "all.filter(o, o.total == order.total)[0].id",
		"has(order.tracking) ? order.tracking : ''", "{'a': 'b'}[order.id]", "string(ticket.position)", "(all + all)[0].text",
	} {
		for sink, step := range sinks {
			if _, err := compile(reads + step(expression)); err != nil {
				t.Errorf("%s into %s: %v", expression, sink, err)
			}
		}
	}
}

func TestTaintSurvivesAnyWrapping(t *testing.T) {
	wrappers := []string{
		"[%s][0]", "{'k': %s}.k", "string(%s)", "(%s + order.id)", "(true ? 'a' : %s)", "(%s == 'a' ? 'b' : 'c')",
		"[%s].map(order, order)[0]", "all.filter(o, o.id == %s)[0].id", "all[size(%s)].id", "['a'].map(x, %s)[0]",
	}
	rapid.Check(t, func(t *rapid.T) {
		expression := rapid.SampledFrom([]string{"slots.order_id", "ticket.text", "all[0].gift_note"}).Draw(t, "source")
		for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom(wrappers), 1, 4).Draw(t, "wrappers") {
			expression = fmt.Sprintf(wrapper, expression)
		}
		// A macro may shadow a name that an inner wrapper needs, so not every refusal is about trust.
		if _, err := compile(reads + sinks["a Medium write"](expression)); err == nil {
			t.Fatalf("%s compiled", expression)
		}
	})
}

func TestWhatFollowsAWrite(t *testing.T) {
	const (
		cancel = "  - { id: done, tool: cancel, args: { id: order.id } }\n"
		echo   = "  - { id: done, tool: set_gift_note, args: { note: ticket.text } }\n"
	)
	for name, c := range map[string]struct{ steps, want string }{
		"its result in a Medium step":     {cancel + sinks["a Medium write"]("done.id"), ""},
		"its result in a reply":           {cancel + sinks["a reply"]("done.id"), ""},
		"a High step from a read":         {cancel + sinks["a High write"]("order.id"), ""},
		"customer text in a note":         {echo + "  - { tool: add_ticket_note, note: '{{ ticket.text }} {{ done.id }}' }", ""},
		"its result in a High step":       {cancel + sinks["a High write"]("done.id"), "depends on an earlier write"},
		"a High value that it picks":      {cancel + sinks["a High write"]("done.id == '' ? 'a' : 'b'"), "depends on an earlier write"},
		"echoed customer text in a write": {echo + sinks["a Medium write"]("done.id"), "the customer can choose"},
		"echoed customer text in a reply": {echo + sinks["a reply"]("done.id"), "what a customer wrote"},
		"a read":                          {cancel + "  - { tool: orders }", "move it before the first write"},
		"a requirement":                   {cancel + "  - { require: 'true' }", "can't be taken back"},
	} {
		t.Run(name, func(t *testing.T) { wantProblem(t, reads+c.steps, c.want) })
	}
}
