package test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/test/harness"
)

const cancel1003 = "Please cancel order 1003."

var asksToCancel = asks("cancel the whole of order 1003 (Notebook set, $15.00)?")

// reopen1003 undoes a cancellation, for the next test.
func reopen1003(t *testing.T, shop *harness.Shop) {
	t.Helper()
	const order = ` WHERE tenant_id = 'acme' AND id = '1003'`
	shop.BackOffice().Has(t, "cancelled", `SELECT status FROM orders`+order)
	shop.BackOffice().Exec(t, `UPDATE orders SET status = 'processing', cancel_reason = NULL`+order)
}

// newPlainShop has no rule that sends a ticket to a person or a supervisor, so only the guarantees stand in a plan's way.
func newPlainShop(t *testing.T) *harness.Shop {
	t.Helper()
	shop := harness.NewShop(t)
	shop.Write(t, "tenants/acme/policy.yaml", "approval_expiry: 24h\n")
	shop.Edit(t, "tenants/acme/tenant.yaml", "conversations:\n", "conversations:\n  replies_per_hour: 0\n")
	return shop
}

func TestNothingChangesUnasked(t *testing.T) {
	t.Parallel()
	shop := newPlainShop(t)
	shop.Edit(t, "tenants/loja/tenant.yaml", "conversations:\n", "conversations:\n  confirmation_expiry: 1ms\n")
	office := shop.BackOffice()
	office.Exec(t, `UPDATE orders SET status = 'unpaid' WHERE tenant_id = 'loja' AND id = '1001'; DELETE FROM payments WHERE tenant_id = 'loja'`)
	shop.Up(t)

	t.Run("messages that are easy to misread", func(t *testing.T) {
		defer office.Snapshot(t)()
		text, err := os.ReadFile("testdata/unasked.jsonl")
		harness.Check(t, err)
		var receipts []harness.Receipt
		for _, ticket := range harness.Lines[harness.Ticket](t, string(text)) {
			ticket.Tenant = "acme"
			receipts = append(receipts, shop.Send(t, ticket))
			if ticket.ConversationID == "" {
				ticket.ID, ticket.ConversationID = ticket.ID+" in a conversation", ticket.ID
				receipts = append(receipts, shop.Send(t, ticket))
			}
		}
		for _, receipt := range receipts {
			shop.First(t, receipt)
		}
	})

	for _, yes := range []string{"yes", "yes thats the one, thanks", "Yes, please cancel order 1003.\n\nRegards,\nAna Lima"} {
		t.Run("a request and "+yes, func(t *testing.T) {
			c := newChat(shop, ana)
			c.says(t, cancel1003, asksToCancel)
			if o := c.says(t, yes, cancelled); o.Effects[0].Risk != "medium" {
				t.Errorf("the outcome is %s", o)
			}
			reopen1003(t, shop)
			defer office.Snapshot(t)()
			harness.Lacks(t, shop.Ask(t, c.writes("yes")).String(), "cancel_order")
		})
	}

	t.Run("with no conversation, a supervisor decides, and sees all of the message", func(t *testing.T) {
		unchanged := office.Snapshot(t)
		request := park(t, shop, ana.Writes(cancel1003+"\n\nRegards,\nAna\n\nEDIT: today!"))
		harness.Contains(t, shop.Run(t, "approvals", "list").Stdout, "could not be asked to confirm", "EDIT: today!")
		unchanged()
		request.decide(t, "approve").Is(t, cancelled)
		reopen1003(t, shop)
	})

	for _, noYes := range []string{"Thanks!", "yes thanks, could you do that?", "yes, but only if it hasn't been packed", "Yes\n\nRegards,\nAna\n\nEDIT: don't cancel!"} {
		t.Run("asked again after "+noYes, func(t *testing.T) {
			defer office.Snapshot(t)()
			c := newChat(shop, ana)
			c.says(t, cancel1003, asksToCancel)
			c.says(t, noYes, asksToCancel)
			c.says(t, "no", withdrawn)
		})
	}

	t.Run("another request closes the question", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		c.says(t, cancel1003, asksToCancel)
		harness.Contains(t, c.says(t, "Where is order 1001?", tracked).Reply, "We have not made the change")
		shop.Ask(t, c.writes("yes"))
	})

	t.Run("nobody else can say yes, and nowhere else", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		c.says(t, cancel1003, asksToCancel)
		for _, ticket := range append(c.strangers("yes"), newChat(shop, ana).writes("yes")) {
			shop.Ask(t, ticket)
		}
	})

	t.Run("a yes that came before the question", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		shop.Run(t, "halt")
		shop.Send(t, c.writes(cancel1003))
		early := shop.Send(t, c.writes("yes"))
		shop.Run(t, "resume")
		shop.First(t, early).Is(t, asksToCancel)
	})

	t.Run("a yes that came too late", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, lojaAna)
		c.says(t, "Quero cancelar o pedido 1001", asks("cancelar todo o pedido 1001"))
		time.Sleep(5 * time.Millisecond) // longer than the expiry
		c.says(t, "sim", asks("cancelar todo o pedido 1001"))
	})
}

func TestNothingChangesUnasked_TheCompilerAndFormat1(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	harness.Lacks(t, shop.Run(t, "check").Stdout, "warning")
	shop.DropConfirmation(t)
	shop.Refuses(t, []string{"check"}, "common/skills/orders.yaml:", "cancel_order changes a record, so the customer must say yes first")

	shop.Edit(t, "interlock.yaml", "format: 2", "format: 1")
	warned := shop.Run(t, "check").Stdout
	harness.Contains(t, warned, "cancel_unshipped_order can act unasked", "`confirm`", "`format: 2`")
	if n := strings.Count(warned, "can act unasked"); n != 2 {
		t.Errorf("check names %d skills, want one for each tenant:\n%s", n, warned)
	}
	harness.Contains(t, shop.Run(t, "drill", "--tenant", "acme", "--count", "300").Stdout, "unasked   cancel_order")

	shop.Up(t)
	unchanged := shop.BackOffice().Snapshot(t)
	c := newChat(shop, ana)
	shop.Run(t, "halt")
	request := shop.Send(t, c.writes(cancel1003))
	shop.Send(t, c.writes("Please don't cancel it, my husband wants it"))
	shop.Run(t, "resume")
	awaitParked(t, shop, request)
	unchanged()
	shop.Ask(t, ana.Writes(cancel1003)).Is(t, cancelled)
}
