package test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/test/harness"
)

type deadLetter struct {
	ID                    int
	TicketID              string `json:"ticket_id"`
	Tenant, Queue, Reason string
}

func (l deadLetter) redrive() []string { return []string{"dead", "redrive", fmt.Sprint(l.ID)} }

func deadLetterOf(t *testing.T, shop *harness.Shop, ticket harness.Ticket) deadLetter {
	t.Helper()
	letters := harness.Rows[deadLetter](t, shop, "dead", "list")
	i := slices.IndexFunc(letters, func(l deadLetter) bool { return l.TicketID == ticket.ID })
	if i < 0 {
		t.Fatalf("no dead letter of %s among %v", ticket.ID, letters)
	}
	return letters[i]
}

// damaged returns a sealed message whose signature no longer matches.
func damaged(sealed []byte) []byte {
	sealed = bytes.Clone(sealed)
	sealed[len(sealed)-1]++
	return sealed
}

// strand has a ticket's plan damaged on its way to the executor, and returns the plan as it was.
func strand(t *testing.T, shop *harness.Shop, ticket harness.Ticket) (harness.Receipt, []byte) {
	t.Helper()
	in := shop.Insider(t)
	receipt, plan := in.Intercept(t, bus.Execute, ticket)
	in.Put(t, bus.Execute.Subject(ticket.Tenant), damaged(plan))
	shop.First(t, receipt).Is(t, escalated("unauthentic"))
	return receipt, plan
}

func secondOutcome(t *testing.T, shop *harness.Shop, r harness.Receipt) harness.Outcome {
	t.Helper()
	harness.Await(t, "a second outcome", func() bool { return len(shop.Outcomes(t, r)) > 1 })
	return shop.Outcomes(t, r)[1]
}

func TestDeadLetters(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Up(t)
	in := shop.Insider(t)

	t.Run("a ticket that an outage ended runs once it is over", func(t *testing.T) {
		o := shop.newOrder(t)
		o.ticket.ConversationID = "outage"
		first := o.ticket
		first.ID, first.Body = "first", "Where is my order?"
		shop.Ask(t, first).Is(t, want{Status: "resolved", Effects: reply})
		harness.Check(t, os.Rename(shop.Path("data/shop.db"), shop.Path("data/away.db"))) // only the connection that writes is not yet open
		shop.cancel(t, o)
		shop.First(t, o.receipt).Is(t, escalated("kept_failing"))
		harness.Check(t, os.Rename(shop.Path("data/away.db"), shop.Path("data/shop.db")))

		letter := deadLetterOf(t, shop.Shop, o.ticket)
		if letter.Tenant != "acme" || letter.Queue != "execute" || letter.Reason != "kept_failing" {
			t.Errorf("the dead letter is %+v", letter)
		}
		shop.Run(t, "dead", "redrive", "--all")
		secondOutcome(t, shop.Shop, o.receipt).Is(t, compensated)
		shop.hasState(t, o, "cancelled 1")
		shop.Refuses(t, letter.redrive(), "no dead letter")
		shop.AwaitEvent(t, func(e harness.Event) bool { return e.TicketID == o.ticket.ID }, "--kind", "ticket_redriven")
	})

	t.Run("a late plan of the first attempt does nothing", func(t *testing.T) {
		o := shop.newOrder(t)
		receipt, plan := strand(t, shop.Shop, o.ticket)
		shop.Run(t, "halt")
		shop.Run(t, deadLetterOf(t, shop.Shop, o.ticket).redrive()...)
		in.Put(t, bus.Execute.Subject("acme"), plan)
		shop.Run(t, "resume")
		secondOutcome(t, shop.Shop, receipt).Is(t, compensated)

		in.Put(t, bus.Execute.Subject("acme"), plan)
		in.Put(t, bus.Execute.Subject("acme"), damaged(plan))
		in.Drain(t)
		shop.Refuses(t, deadLetterOf(t, shop.Shop, o.ticket).redrive(), "at attempt 2")
		shop.hasState(t, o, "cancelled 1")
	})

	t.Run("a ticket that had an effect never starts again", func(t *testing.T) {
		o := shop.newOrder(t)
		receipt, plan := in.Intercept(t, bus.Execute, o.ticket)
		in.Put(t, bus.Execute.Subject("acme"), plan)
		shop.First(t, receipt).Is(t, compensated)
		in.Put(t, bus.Execute.Subject("acme"), damaged(plan))
		in.Drain(t)
		shop.Refuses(t, deadLetterOf(t, shop.Shop, o.ticket).redrive(), "ended as resolved")
		shop.hasState(t, o, "cancelled 1")
	})

	t.Run("High still waits for a supervisor", func(t *testing.T) {
		ticket := ana.Writes(chargedTwice)
		receipt, _ := strand(t, shop.Shop, ticket)
		shop.Run(t, deadLetterOf(t, shop.Shop, ticket).redrive()...)
		secondOutcome(t, shop.Shop, receipt).Is(t, waiting)
	})

	t.Run("a later message may have taken the request back", func(t *testing.T) {
		o := shop.newOrder(t)
		o.ticket.ConversationID = "regret"
		receipt, _ := strand(t, shop.Shop, o.ticket)
		later := o.ticket
		later.ID, later.Body = "never-mind", "Never mind."
		shop.Ask(t, later)
		shop.Run(t, deadLetterOf(t, shop.Shop, o.ticket).redrive()...)
		secondOutcome(t, shop.Shop, receipt).Is(t, escalated("with_a_person"))
		shop.hasState(t, o, "processing 0")
	})
	shop.Run(t, "audit", "verify")
}
