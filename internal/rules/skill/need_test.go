package skill_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const listReads = `
needs: { skus: {}, order_id: { optional: true } }
steps:
  - { id: matched, tool: match, args: { ids: slots.skus } }
  - { id: all, tool: orders }
`

func listStep(name, list string) string {
	return fmt.Sprintf("  - { tool: %s, args: { ids: %q } }", name, list)
}

func TestListsAndOptionalSlotsLaunderNothing(t *testing.T) {
	for name, list := range map[string]string{
		"list slot":             "slots.skus",
		"slot in a literal":     "[slots.order_id]",
		"untrusted list field":  "matched.tags",
		"mapped":                "slots.skus.map(i, i)",
		"mapped to constants":   "slots.skus.map(i, 'a')",
		"appended":              "matched.ids + slots.skus",
		"checked against a row": "slots.skus.filter(i, i in matched.ids)",
		"rows picked by it":     "all.filter(o, o.id in slots.skus).map(o, o.id)",
		"picked by its size":    "[matched.ids[size(slots.skus)]]",
		"picked by a field":     "matched.ids.filter(i, i in matched.tags)",
		"untrusted column":      "all.map(o, o.gift_note)",
		"name shadowed":         "slots.skus.map(matched, matched)",
		"picked by presence":    "has(slots.order_id) ? matched.ids : ['a']",
		"default of a slot":     "[has(slots.order_id) ? slots.order_id : '']",
	} {
		steps := []string{listStep("return_items", list), listStep("get_products", list), sinks["a reply"](list)}
		for _, sink := range sinks {
			steps = append(steps, sink("("+list+")[0]"))
		}
		for _, step := range steps {
			if _, err := compile(listReads + step); !isTrustError(err) {
				t.Errorf("%s in %s: got %v, want it refused as untrusted", name, step, err)
			}
		}
	}
	echo := "  - { id: saved, tool: set_tags, args: { ids: slots.skus } }\n" + sinks["a reply"]("saved.ids")
	if _, err := compile(listReads + echo); !isTrustError(err) {
		t.Errorf("a list that a write hands back: got %v, want it refused as untrusted", err)
	}
}

func TestListsThatCompileAndThoseThatDoNot(t *testing.T) {
	const reply = "\nsteps: [{ tool: send_ticket_reply, reply: { en: Hi } }]"
	for text, want := range map[string]string{
		listReads + listStep("return_items", "matched.ids"):                     "<nil>",
		listReads + listStep("return_items", "all.map(o, o.id)"):                "<nil>",
		listReads + listStep("set_tags", "slots.skus"):                          "<nil>",
		listReads + listStep("return_items", "all[0].id"):                       "list of string is needed",
		listReads + listStep("return_items", "[1]"):                             "list of string is needed",
		listReads + listStep("return_items", "all"):                             "list of string is needed",
		"\nneeds: { skus: { candidates: recent } }" + reply:                     "holds one value",
		"\nneeds: { order_id: { candidates: recent, optional: true } }" + reply: "a required slot",
	} {
		if _, err := compile(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestSlotsAreFilledOrAskedFor(t *testing.T) {
	const steps = `
steps:
  - { tool: set_tags, args: { ids: "slots.skus + [has(slots.order_id) ? slots.order_id : 'none']" } }`
	full := slices.Repeat([]string{"a"}, limit.SlotItems)
	for _, c := range []struct {
		itemsNeed     string
		items, orders []string
		want          string
	}{
		{"{}", []string{"b", "a", "b"}, []string{"1"}, "map[ids:[b a b 1]]"},
		{"{}", []string{"a"}, nil, "map[ids:[a none]]"},
		{"{}", full, nil, "map[ids:[" + strings.Join(full, " ") + " none]]"},
		{"{}", nil, nil, "map[text:Which items?]"},
		{"{}", []string{"a"}, []string{"1", "2"}, "map[text:Which order?]"},
		{"{ optional: true }", nil, nil, "map[ids:[none]]"},
		{"{ optional: true }", append(full, "b"), nil, "map[text:Which items?]"},
	} {
		s, err := compile("\nneeds: { skus: " + c.itemsNeed + ", order_id: { optional: true } }" + steps)
		if err != nil {
			t.Fatal(err)
		}
		state := &pb.State{Locale: "en-US", UntrustedSlots: map[string]*pb.SlotValues{"skus": {Values: c.items}, "order_id": {Values: c.orders}}}
		var got string
		_, err = s.Run(t.Context(), skill.Input{Customer: "c1", Zone: time.UTC, State: state}, func(_ context.Context, call tool.Call) ([]value.Row, error) {
			got += fmt.Sprint(call.Args)
			return []value.Row{{"ids": []any{}}}, nil
		})
		if err != nil || got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
