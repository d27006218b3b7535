package test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

const (
	tracking   = "order_not_received"
	whereIs    = "Where is order 1001?"
	automatic  = "learning: { activation: automatic }\n"
	acmeTenant = "tenants/acme/tenant.yaml"
)

func answered(text string) want { return want{Status: "resolved", Reply: text, Effects: reply} }
func unskilled(why string) want { return want{Status: "escalated", Reason: "no_skill", Detail: why} }

func TestLearning_ASkillsLife(t *testing.T) {
	t.Parallel()
	shop := newLearningShop(t)
	shop.Append(t, "tenants/loja/tenant.yaml", "learning: { requests_per_day: 0 }\n")
	up := shop.Up(t)

	shop.script(tracking, aboutOrder("", "First: {{ order.tracking }}"))
	shop.Ask(t, ana.Writes(whereIs)).Is(t, unskilled("version 1 is simulated"))
	shop.Ask(t, bob.Writes("Where is order 2001?")).Is(t, unskilled("version 1 is simulated"))
	shop.Run(t, acmesSkills("activate", tracking, "1")...)
	shop.Ask(t, ana.Writes(whereIs)).Is(t, answered("First: TRK-ACME-1"))
	shop.Ask(t, bob.Writes("Where is order 2001?")).Is(t, answered("First: TRK-ACME-2"))
	shop.Ask(t, bob.Writes(whereIs)).Is(t, escalated("requirement_not_met"))
	shop.Ask(t, lojaAna.Writes(whereIs)).Is(t, unskilled("budget of 0 requests"))
	shop.asked(t, tracking, 1)

	shop.script(tracking, aboutOrder("", "Second: {{ order.status }}"))
	shop.Run(t, acmesSkills("propose", tracking, "Say how long shipping takes and what delivery costs.")...)
	harness.Contains(t, shop.asked(t, tracking, 2)[1], "Say how long shipping takes", "5 to 10 business days")
	shop.Run(t, acmesSkills("activate", tracking, "2")...)
	shop.Ask(t, ana.Writes(whereIs)).Is(t, answered("Second: shipped"))
	shop.Run(t, acmesSkills("rollback", tracking)...)
	shop.Ask(t, ana.Writes(whereIs)).Is(t, answered("First: "))
	shop.hasVersions(t, "active", "suspended")
	shop.Run(t, acmesSkills("activate", tracking, "2")...)

	// The document is read for each ticket, so no restart is needed.
	shop.Append(t, "tenants/acme/knowledge/en/help.md", "\nShipping now takes longer.\n")
	harness.Contains(t, shop.hasVersions(t, "retired", "suspended"), "help.md")
	shop.Ask(t, ana.Writes(whereIs)).Is(t, unskilled("version 3 is simulated"))
	shop.Run(t, acmesSkills("activate", tracking, "3")...)

	var kinds []string
	for _, e := range shop.Events(t, "--tenant", "acme", "--skill", "learned_"+tracking) {
		if e.Facts["version"] == "2" {
			kinds = append(kinds, strings.TrimPrefix(e.Kind, "skill_"))
		}
	}
	if want := strings.Fields("proposed validated simulated active suspended active suspended"); !slices.Equal(kinds, want) {
		t.Errorf("the log tells of version 2: %v, want %v", kinds, want)
	}

	up.Stop(t)
	shop.Run(t, "backtest", shop.Write(t, "past.csv", "email,body,expected\nana@example.com,"+whereIs+",resolved\n"), "--tenant", "acme", "--assume-verified")
	shop.Edit(t, "common/tools/orders.yaml", "AND id = :order_id\n---\nname: recent", "AND id = :order_id LIMIT 1\n---\nname: recent")
	harness.Contains(t, shop.hasVersions(t, "retired", "suspended", "suspended"), "tool or slot")
	shop.Write(t, "tenants/acme/skills/kept.yaml", shop.Run(t, acmesSkills("export", tracking)...).Stdout)
	harness.Contains(t, shop.Run(t, acmesSkills("list")...).Stdout, tracking+"       written")
}

func TestLearning_Automatically(t *testing.T) {
	t.Parallel()
	shop := newLearningShop(t)
	shop.Append(t, acmeTenant, automatic+"shadow: { skills: [learned_cancel_order], note: true }\n")
	office := shop.BackOffice()
	office.Exec(t, `UPDATE customers SET name = 'MARKER name'; UPDATE orders SET summary = 'MARKER item', tracking = 'MARKER-' || id WHERE tracking NOTNULL`)
	shop.Edit(t, "tenants/acme/intents.yaml", "- Where is my refund?", "- Where is my refund, MARKER?")
	shop.Up(t)

	t.Run("a burst makes one request, and every ticket gets the new skill", func(t *testing.T) {
		var receipts []harness.Receipt
		sent := make(chan struct{})
		shop.script(tracking, func(w http.ResponseWriter, r *http.Request) { <-sent; aboutOrder("", "See {{ order.tracking }}")(w, r) })
		for range 12 {
			receipts = append(receipts, shop.Send(t, ana.Writes("Where is order 1001? MARKER")))
		}
		shop.Ask(t, ana.Writes("I forgot my password")).Is(t, answered("Forgot password")) // nobody else waits
		close(sent)
		for _, r := range receipts {
			shop.First(t, r).Is(t, answered("See MARKER-1001"))
		}
		shop.asked(t, tracking, 1)
	})

	t.Run("a customer's own values never count against a skill", func(t *testing.T) {
		for range 7 { // this order has no tracking code
			shop.Ask(t, ana.Writes("Where is order 1003? MARKER")).Is(t, escalated("step_failed"))
		}
		shop.Ask(t, ana.Writes(whereIs)).Is(t, answered("See MARKER-1001"))
		shop.hasVersions(t, "active")
	})

	t.Run("a High skill waits for a person, and so does each refund", func(t *testing.T) {
		shop.script("duplicate_charge", aboutOrder(refundSteps, "Refunded {{ refund.amount }}"))
		defer office.Snapshot(t)()
		shop.Ask(t, ana.Writes(chargedTwice)).Is(t, unskilled("is simulated"))
		shop.Run(t, acmesSkills("activate", "duplicate_charge", "1")...)
		shop.Ask(t, ana.Writes(chargedTwice)).Is(t, waiting)
	})

	t.Run("a skill that changes a record must ask, waits for a person, and in shadow mode leaves staff its draft", func(t *testing.T) {
		const cancel = `{"tool":"cancel_order","id":"done","args":{"order_id":"order.id"}},`
		shop.script("cancel_order", aboutOrder(cancel, "Cancelled"), aboutOrder(`{"confirm":{"en":"Cancel order {{ order.id }}?"}},`+cancel, "Cancelled {{ done.id }}"))
		defer office.Snapshot(t)()
		shop.Ask(t, ana.Writes(cancel1003)).Is(t, unskilled("is simulated"))
		harness.Contains(t, shop.asked(t, "cancel_order", 2)[1], "the customer must say yes first")
		shop.Run(t, acmesSkills("activate", "cancel_order", "1")...)
		o := shop.Ask(t, ana.Writes(cancel1003)).Is(t, want{Status: "simulated"})
		harness.Contains(t, o.Note, `cancel_order (high) order_id="1003"`, "It would reply: Cancelled 1003")
		harness.Contains(t, newChat(shop.Shop, ana).says(t, cancel1003, want{Status: "simulated"}).Note, "It would reply: Cancel order 1003?")
	})

	t.Run("a failed step rejects a proposal, and the model isn't told", func(t *testing.T) {
		shop.script("refund_pending", aboutOrder("", "{{ int(order.tracking) }}"))
		shop.Ask(t, ana.Writes("Where is my refund for order 1002? MARKER")).Is(t, unskilled("rejected: a step failed on 1 of 1"))
		shop.Refuses(t, acmesSkills("activate", "refund_pending", "1"), "is rejected")
		shop.Refuses(t, acmesSkills("propose", "refund_pending"), "rejected")
		shop.asked(t, "refund_pending", 2)
	})

	t.Run("a skill that keeps failing is suspended", func(t *testing.T) {
		office.Exec(t, `UPDATE orders SET tracking = NULL`)
		harness.Await(t, "the suspension", func() bool { return shop.Ask(t, ana.Writes(whereIs)).Reason != "step_failed" })
		harness.Contains(t, shop.hasVersions(t, "suspended"), "keeps failing")
	})

	t.Run("text is data: the model saw nothing of a ticket or a customer", func(t *testing.T) {
		harness.Lacks(t, fmt.Sprint(shop.requests), "MARKER", "example.com", "1001", "1002", "delete_customer", "find_customer", "SELECT")
	})
}

func TestLearning_NeedsTheSandboxAndASupervisor(t *testing.T) {
	t.Parallel()
	shop := newLearningShop(t)
	shop.Up(t)
	shop.script(tracking, aboutOrder("", "See {{ order.tracking }}"))
	shop.Ask(t, ana.Writes(whereIs)).Is(t, unskilled("simulated"))
	shop.Run(t, acmesSkills("activate", tracking, "1")...)

	// The planner's key is the one that is exposed to the model's answers.
	planner, honest := shop.Insider(t).As(t, seal.Planner), &pb.SkillHistory{}
	records, err := records.Open(context.Background(), planner, bus.Skills)
	harness.Check(t, err)
	harness.Check(t, records.Read(context.Background(), "acme", tracking, honest))
	store := func(tenant string, edit func(*pb.Revision)) {
		h := &pb.SkillHistory{}
		harness.Check(t, records.Update(context.Background(), tenant, tracking, h, func() (bool, error) {
			proto.Reset(h)
			proto.Merge(h, honest)
			h.Tenant, h.Revisions[0].Documents = tenant, nil
			edit(h.Revisions[0])
			return true, nil
		}))
	}
	shop.script(tracking, failsWith(http.StatusBadRequest, ""))
	for name, edit := range map[string]func(*pb.Revision){
		"no pass": func(r *pb.Revision) { r.Verdict = nil },
		"its own pass": func(r *pb.Revision) {
			r.Verdict, _ = planner.Signer.Seal(&pb.Verdict{Tenant: "acme", SkillVersion: r.SkillVersion, Completed: 1})
		},
		"no activation": func(r *pb.Revision) { r.Activation = nil },
		"other steps":   func(r *pb.Revision) { r.Source = strings.ReplaceAll(r.Source, "See", "Pay") },
	} {
		t.Run(name, func(t *testing.T) {
			store("acme", edit)
			shop.Ask(t, ana.Writes(whereIs)).Is(t, escalated("no_skill"))
		})
	}
	store("loja", func(*pb.Revision) {})
	shop.Ask(t, lojaAna.Writes(whereIs)).Is(t, escalated("no_skill"))
	store("acme", func(*pb.Revision) {})
	shop.Ask(t, ana.Writes(whereIs)).Is(t, answered("See TRK-ACME-1"))
	if _, err := bus.Ask[*pb.SkillHistory](context.Background(), planner, bus.Activations, honest.Activation(honest.In())); err == nil {
		t.Error("the planner's key activated a skill")
	}
}

func TestLearning_FromAModelThatMisbehaves(t *testing.T) {
	t.Parallel()
	shop := newLearningShop(t)
	shop.Append(t, acmeTenant, automatic)
	shop.Up(t)
	good := aboutOrder("", "It is {{ order.status }}.")
	laundering := aboutOrder(`{"tool":"cancel_order","args":{"order_id":"slots.order_id + ''"}},`, "Done.")

	for _, c := range []struct {
		intent, body string
		script       []http.HandlerFunc
		want         want
		requests     int
	}{
		{tracking, whereIs, []http.HandlerFunc{completion("stop", "refusal", "No.")}, unskilled("the model refused"), 1},
		{"duplicate_charge", chargedTwice, []http.HandlerFunc{completion("length", "content", `{"steps":[`)}, unskilled("cut off"), 1},
		{"refund_pending", "Where is my refund for order 1002?", []http.HandlerFunc{says("Sure! Here is a skill:")}, unskilled("not JSON"), 3},
		{"payment_failed", "My payment for order 1003 was declined", []http.HandlerFunc{failsWith(429, "3600")}, unskilled("status 429"), 1},
		{"order_cancelled", "Why was order 1002 cancelled?", []http.HandlerFunc{failsWith(429, "0"), good}, answered("It is delivered."), 2},
		{"cancel_order", "Please cancel order 1003.", []http.HandlerFunc{laundering, good}, answered("It is processing."), 2},
		{"item_missing", "An item is missing from order 1002", []http.HandlerFunc{failsWith(200, "")}, unskilled("other than a chat completion"), 1},
	} {
		t.Run(c.intent, func(t *testing.T) {
			shop.script(c.intent, c.script...)
			shop.Ask(t, ana.Writes(c.body)).Is(t, c.want)
			shop.Ask(t, ana.Writes(c.body)).Is(t, c.want) // a failure is not tried again at once
			shop.asked(t, c.intent, c.requests)
		})
	}
	harness.Contains(t, shop.asked(t, "cancel_order", 2)[1], "doesn't accept untrusted values")
	shop.server.Close()
	shop.Ask(t, ana.Writes("I want to return order 1002, it is broken")).Is(t, unskilled("could not be reached"))
}
