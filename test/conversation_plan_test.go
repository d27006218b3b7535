package test

import (
	"context"
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/test/harness"
)

var (
	superseded = want{Status: "ignored", Reason: "superseded"}
	withdrawn  = want{Status: "resolved", Reason: "withdrawn", Reply: "won't go ahead"}
)

func TestConversation_WhileAPlanWaits(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	in, office := shop.Insider(t), shop.BackOffice()

	t.Run("a retraction supersedes a plan that waits for approval", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		refund := park(t, shop, c.writes(chargedTwice))
		c.says(t, "Never mind, thanks", withdrawn)
		saysNothing(t, shop.Final(t, refund.receipt).Is(t, superseded))
		shop.Refuses(t, refund.command("approve", "admin"))
	})

	t.Run("a change supersedes it too", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		refund := park(t, shop, c.writes(chargedTwice))
		c.says(t, "Sorry, I meant 1001", want{Status: "escalated", Intent: "duplicate_charge", Note: "1001"})
		shop.Final(t, refund.receipt).Is(t, superseded)
	})

	t.Run("a retraction supersedes a plan that is on its way", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		c.says(t, cancel1003, asksToCancel)
		shop.Run(t, "halt")
		request, retraction := shop.Send(t, c.writes("yes")), shop.Send(t, c.writes("Wait, don't cancel it"))
		shop.Run(t, "resume")
		shop.Final(t, request).Is(t, superseded)
		shop.First(t, retraction).Is(t, withdrawn)
	})

	t.Run("an agent's reply withdraws an approval", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		refund := park(t, shop, c.writes(chargedTwice))
		c.agentReplies(t)
		saysNothing(t, shop.Final(t, refund.receipt).Is(t, escalated("with_a_person")))
		shop.Refuses(t, refund.command("approve", "admin"))
	})

	t.Run("an agent's reply stops a plan that has been simulated", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		c.says(t, cancel1003, asksToCancel)
		in.Drain(t)
		receipt, plan := in.Intercept(t, bus.Execute, c.writes("yes"))
		c.agentReplies(t)
		_, err := in.Publish(context.Background(), bus.Execute.Subject("acme"), plan)
		harness.Check(t, err)
		saysNothing(t, shop.Final(t, receipt).Is(t, escalated("with_a_person")))
	})

	t.Run("other messages are shown to the approver, and the customer is told once", func(t *testing.T) {
		c := newChat(shop, ana)
		refund := park(t, shop, c.writes(chargedTwice))
		harness.Contains(t, shop.First(t, refund.receipt).Reply, "supervisor's approval")
		for _, ticket := range c.strangers("never mind") {
			shop.Ask(t, ticket).Is(t, want{Status: "escalated"})
		}
		remarks := []string{"any news?", "Hello? Still waiting"}
		for _, body := range remarks {
			saysNothing(t, c.says(t, body, want{Status: "ignored", Reason: "shown_to_approver"}))
		}
		listed := harness.Rows[struct{ Remarks []string }](t, shop, "approvals", "list")
		if len(listed) != 1 || !slices.Equal(listed[0].Remarks, remarks) {
			t.Errorf("the approvals have the remarks %q, want %q", listed, remarks)
		}
		harness.Contains(t, shop.Run(t, "approvals", "list").Stdout, remarks...)
		harness.Contains(t, refund.decide(t, "approve").Is(t, refunded).Reply, "$49.90")
	})
}

func TestConversation_AnAgentStopsAPlanBetweenEffects(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Up(t)
	c := newChat(shop.Shop, ana)
	o := &order{ticket: c.writes("Please cancel order 1003.")}
	unblock := shop.BackOffice().BlockWrites(t)
	shop.cancel(t, o)
	o.awaitWriter(t, shop.Insider(t))
	c.agentReplies(t)
	unblock()
	saysNothing(t, shop.Final(t, o.receipt).Is(t, want{Status: "escalated", Effects: "cancel_order", Note: "Done: cancel_order"}))
	shop.BackOffice().Has(t, "0", `SELECT count(*) FROM vouchers`)
}
