package test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

func TestNothingIsLost_WhenAServiceIsKilled(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Up(t)
	in := shop.Insider(t)
	var orders []*order
	for _, target := range []struct {
		service string
		queue   bus.Queue
	}{
		{seal.Audit, bus.Audit}, {seal.Ingest, bus.Results}, {seal.Executor, bus.Execute},
		{seal.Sandbox, bus.Sandbox}, {seal.Risk, bus.Risk}, {seal.Extractor, bus.Extract},
	} {
		victim := in.Instance(t, target.service)
		// The victim dies as the first of a wave of tickets reaches its queue.
		arrivals, err := in.NATS.SubscribeSync(target.queue.Subject("acme"))
		harness.Check(t, err)
		harness.Check(t, in.NATS.FlushTimeout(harness.Patience))
		wave := shop.newOrders(t, 8)
		shop.cancel(t, wave...)
		_, err = arrivals.NextMsg(harness.Patience)
		harness.Check(t, err)
		in.Kill(t, victim)
		in.Successor(t, victim)
		orders = append(orders, wave...)
	}
	shop.finishesOnce(t, orders...)
	isFullyAudited(t, shop, orders)
}

func TestNothingIsLost_WhenUpItselfIsKilled(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	orders := shop.newOrders(t, 20)
	shop.cancel(t, orders[:10]...)
	shop.First(t, orders[0].receipt)
	shop.cancel(t, orders[10:]...)

	up.Kill(t) // it takes the bus with it, and must leave no orphan
	shop.Up(t)
	shop.finishesOnce(t, orders...)
	isFullyAudited(t, shop, orders)
}

// isFullyAudited checks that the log verifies, and has each step of each cancellation exactly once.
func isFullyAudited(t *testing.T, shop *voucherShop, orders []*order) {
	t.Helper()
	shop.Insider(t).Drain(t)
	stories := map[string]map[string]int{}
	for _, o := range orders {
		stories[o.ticket.ID] = map[string]int{}
	}
	for _, e := range shop.Events(t, "--tenant", "acme") {
		stories[e.TicketID][strings.TrimSpace(e.Kind+" "+e.Tool)]++
	}
	for ticket, story := range stories {
		for _, step := range []string{
			"ticket_accepted", "ticket_understood", "skill_permitted", "plan_simulated", "effect_started cancel_order",
			"effect_done cancel_order", "effect_started issue_voucher", "effect_done issue_voucher", "outcome",
		} {
			if story[step] != 1 {
				t.Errorf("the log has %q %d times for %s, want once", step, story[step], ticket)
			}
		}
	}
	shop.Run(t, "audit", "verify")
}

func TestNothingIsLost_WhenAMessageKeepsFailing(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Edit(t, "tenants/acme/tenant.yaml", "data/shop.db", "data/missing.db")
	shop.Up(t)

	failing := shop.Send(t, ana.Writes("Where is order 1001?"))
	shop.Ask(t, lojaAna.Writes("Where is order 1001?")).Is(t, want{Status: "resolved", Effects: reply})
	shop.Ask(t, ana.Writes("I forgot my password.")).Is(t, want{Status: "resolved", Effects: reply})
	o := shop.First(t, failing).Is(t, want{Status: "escalated", Reason: "kept_failing", Detail: "unable to open database"})
	if !slices.ContainsFunc(shop.Story(t, o), func(e harness.Event) bool { return e.Service == "sandbox" && e.Reason == "kept_failing" }) {
		t.Error("the log doesn't say where the ticket stopped")
	}
	if _, err := os.Stat(shop.Path("data/missing.db")); err == nil {
		t.Error("the missing database was created")
	}
}

func TestNothingIsLost_TamperingWithTheLogShows(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Run(t, "run", shop.Path("tickets.jsonl"), "--tenant", "acme")
	log := shop.Database("data/audit.db")
	log.Exec(t, `PRAGMA wal_checkpoint(TRUNCATE)`)
	intactLog, intactHeads := shop.Read(t, "data/audit.db"), shop.Read(t, "data/audit.heads")
	restore := func(t *testing.T) {
		shop.Write(t, "data/audit.db", intactLog)
		shop.Write(t, "data/audit.heads", intactHeads)
		harness.Contains(t, shop.Run(t, "audit", "verify").Stdout, "0 not yet anchored")
	}
	verify := []string{"audit", "verify"}

	for name, c := range map[string]struct{ statement, complaint string }{
		"an edited row":        {`UPDATE events SET record = replace(record, '"incident":true', '"incident":false')`, "it was changed"},
		"edited personal data": {`UPDATE events SET customer = 'c2' WHERE customer = 'c1'`, "personal data was changed"},
		"a removed row":        {`DELETE FROM events WHERE tenant = 'acme' AND seq = 3`, "event 3 of acme: it is missing"},
		"a moved row":          {`UPDATE events SET id = id + 1000 WHERE seq = 3`, "out of order"},
		"a cut tail":           {`DELETE FROM events WHERE id = (SELECT max(id) FROM events)`, "were signed"},
		"an emptied log":       {`DELETE FROM events`, "were signed"},
	} {
		t.Run(name, func(t *testing.T) {
			restore(t)
			log.Exec(t, c.statement)
			shop.Refuses(t, verify, c.complaint)
		})
	}

	t.Run("removed heads", func(t *testing.T) {
		restore(t)
		harness.Check(t, os.Remove(shop.Path("data/audit.heads")))
		shop.Refuses(t, verify, "signed heads")
	})

	t.Run("an older copy, even after more is logged", func(t *testing.T) {
		restore(t)
		runOne := func(id string) {
			shop.Run(t, "run", shop.Write(t, "one.jsonl", `{"id":"`+id+`","body":"Thank you!"}`), "--tenant", "acme")
		}
		runOne("to be hidden")
		log.Exec(t, `PRAGMA wal_checkpoint(TRUNCATE)`)
		shop.Write(t, "data/audit.db", intactLog)
		shop.Refuses(t, verify, "were signed")
		runOne("later")
		shop.Refuses(t, verify, "missing")
	})
}
