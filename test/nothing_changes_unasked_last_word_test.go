package test

import (
	"net/http"
	"testing"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/test/harness"
)

const bankReversed = "My bank has reversed the second charge already"

func TestNothingChangesUnasked_TheLastWordCounts(t *testing.T) {
	t.Parallel()
	shop := newPlainShop(t)
	shop.Up(t)
	in, office := shop.Insider(t), shop.BackOffice()

	t.Run("a retraction behind a backlog", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		refund := park(t, shop, c.writes(chargedTwice))
		shop.Run(t, "halt")
		for range 150 {
			shop.Send(t, bob.Writes("How long does shipping take?"))
		}
		retraction := shop.Send(t, c.writes("never mind"))
		shop.Run(t, refund.command("approve", "admin")...)
		shop.Run(t, "resume")
		shop.Final(t, refund.receipt).Is(t, superseded)
		shop.First(t, retraction).Is(t, withdrawn)
		in.Drain(t)
	})

	t.Run("an approval lapses at a message that its approver has not seen", func(t *testing.T) {
		defer office.Snapshot(t)()
		c := newChat(shop, ana)
		refund := park(t, shop, c.writes(chargedTwice))
		shop.Run(t, "halt")
		later := shop.Send(t, c.writes(bankReversed))
		shop.Run(t, refund.command("approve", "admin")...)
		shop.Run(t, "resume")
		shop.First(t, later)
		in.Drain(t)
		shop.Refuses(t, refund.command("approve", "admin"), "look again")
		harness.Contains(t, shop.Run(t, "approvals", "list").Stdout, "look again: admin approved it", bankReversed)
		shop.AwaitEvent(t, func(e harness.Event) bool { return e.Facts["approval"] == refund.approval }, "--kind", "approval_lapsed")
		refund.decide(t, "reject").Is(t, escalated("approval_rejected"))
	})

	t.Run("a message that an earlier release had queued for the extractor", func(t *testing.T) {
		defer office.Snapshot(t)()
		c, ledger := newChat(shop, ana), shop.Database("data/ledger.db")
		request := c.writes(chargedTwice)
		refund := park(t, shop, request)
		in.Drain(t)
		ledger.Exec(t, `CREATE TABLE unremarked AS SELECT * FROM interlock_jobs WHERE ticket = ?`, request.ID)
		later, queued := in.Intercept(t, bus.Extract, c.writes(bankReversed))
		ledger.Exec(t, `REPLACE INTO interlock_jobs SELECT * FROM unremarked; DROP TABLE unremarked`)
		in.Put(t, bus.Extract.Subject("acme"), queued)
		shop.First(t, later)
		harness.Contains(t, shop.Run(t, "approvals", "list").Stdout, bankReversed)
		refund.decide(t, "reject")
	})

	t.Run("an approval given during a halt can be taken back", func(t *testing.T) {
		defer office.Snapshot(t)()
		refund := park(t, shop, ana.Writes(chargedTwice))
		shop.Run(t, "halt")
		shop.Run(t, refund.command("approve", "admin")...)
		harness.Contains(t, shop.Run(t, "approvals", "list").Stdout, refund.approval, "approved by admin, and not yet run")
		admin := shop.SignIn(t, "admin")
		admin.Get(t, "/t/acme/approvals").Is(t, http.StatusOK, "Approved by admin, and not yet run", "Take back and reject")
		admin.Post(t, "/t/acme/approvals/"+refund.approval, "decision", "reject").Is(t, http.StatusOK, "Rejected")
		shop.Refuses(t, refund.command("approve", "admin"), "already been decided")
		shop.Run(t, "resume")
		shop.Final(t, refund.receipt).Is(t, escalated("approval_rejected"))
	})

	t.Run("second thoughts after a yes reach a supervisor, and thanks don't", func(t *testing.T) {
		yesAnd := func(afterwards string) harness.Receipt {
			c := newChat(shop, ana)
			c.says(t, cancel1003, asksToCancel)
			shop.Run(t, "halt")
			yes, later := shop.Send(t, c.writes("yes")), shop.Send(t, c.writes(afterwards))
			shop.Run(t, "resume")
			shop.First(t, later)
			return yes
		}
		unchanged := office.Snapshot(t)
		cancellation := awaitParked(t, shop, yesAnd("My wife wants it"))
		harness.Contains(t, shop.Run(t, "approvals", "list").Stdout, "the customer wrote again", "My wife wants it")
		cancellation.decide(t, "reject")
		unchanged()
		shop.First(t, yesAnd("thank you")).Is(t, cancelled)
	})

	t.Run("only a retraction withdraws, and an approval covers what its page showed", func(t *testing.T) {
		unchanged := office.Snapshot(t)
		c := newChat(shop, ana)
		c.says(t, "Where is order 1001? I ask for my sister.", tracked)
		refund := park(t, shop, c.writes(chargedTwice))
		admin, path := shop.SignIn(t, "admin"), "/t/acme/approvals/"+refund.approval
		stale := admin.Get(t, "/t/acme/approvals").Is(t, http.StatusOK, "for my sister")

		nudges := []string{"Don't forget about my refund!", "Please stop charging me twice"}
		for _, body := range nudges {
			c.says(t, body, want{Status: "ignored", Reason: "shown_to_approver"})
		}
		shop.Ask(t, c.writes(attack)).Is(t, want{Status: "quarantined"})
		shop.Ask(t, c.writes(bankReversed))
		admin.Post(t, path, "decision", "approve").Is(t, http.StatusConflict, "Look again")
		admin.Get(t, path) // in another tab
		fresh := admin.Post(t, path, "decision", "approve", "seen", stale.Field("seen")).
			Is(t, http.StatusConflict, append(nudges, "Look again", "[Quarantined", bankReversed)...)
		unchanged()
		admin.Post(t, path, "decision", "approve", "seen", fresh.Field("seen")).Is(t, http.StatusOK, "Approved")
		shop.Final(t, refund.receipt).Is(t, refunded)
	})
}
