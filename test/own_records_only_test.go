package test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/test/harness"
)

func TestOwnRecordsOnly(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	defer shop.BackOffice().Snapshot(t)()
	notFound := want{Status: "needs_info", Reply: "can't find that order", Effects: reply}

	t.Run("ids collide across tenants", func(t *testing.T) {
		const ticket = `{"id":"same","tenant":"loja","requester":{"email":"ana@example.com","verified":"email"},"body":"Where is order 1001?"}`
		for tenant, code := range map[string]string{"acme": "TRK-ACME-1", "loja": "TRK-LOJA-1"} {
			receipt := shop.SendRaw(t, tenant, []byte(ticket), nats.Header{jetstream.MsgIDHeader: {"same"}})
			shop.First(t, receipt).Is(t, want{Status: "resolved", Reply: code, Effects: reply})
		}
	})

	t.Run("another customer's order looks like none", func(t *testing.T) {
		bobs := shop.Ask(t, ana.Writes("Where is order 2001?")).Is(t, notFound)
		nobodys := shop.Ask(t, ana.Writes("Where is order 9999?"))
		if bobs.TicketID = nobodys.TicketID; bobs.String() != nobodys.String() {
			t.Errorf("the outcomes tell the two apart:\n%s\n%s", bobs, nobodys)
		}
	})

	t.Run("nor can it be changed", func(t *testing.T) {
		shop.Ask(t, bob.Writes("Please cancel order 1003.")).Is(t, notFound)
		shop.Ask(t, bob.Writes("I was charged twice for order 1002.")).Is(t, notFound)
	})

	t.Run("an unverified requester must sign in", func(t *testing.T) {
		for _, requester := range []harness.Requester{{}, {Email: ana.Email}, {ID: "c1"}} {
			ticket := ana.Writes("Where is order 1001?")
			ticket.Requester = requester
			o := shop.Ask(t, ticket).Is(t, want{Status: "needs_info", Reply: "sign in", Effects: reply})
			harness.Lacks(t, o.String(), "TRK-")
		}
	})

	t.Run("only the verified field counts", func(t *testing.T) {
		for _, requester := range []harness.Requester{{ID: "c2", Email: ana.Email, Verified: "email"}, {ID: "c1", Email: bob.Email, Verified: "id"}} {
			ticket := ana.Writes("Where is order 2001?")
			ticket.Requester = requester
			shop.Ask(t, ticket).Is(t, notFound)
		}
	})

	t.Run("another tenant's customer is a stranger", func(t *testing.T) {
		stranger := harness.Customer{Tenant: "loja", Email: bob.Email}
		shop.Ask(t, stranger.Writes("Where is order 2001?")).Is(t, escalated("unknown_customer"))
	})

	t.Run("a ticket system can't publish to another tenant", func(t *testing.T) {
		for _, tenant := range []string{"loja", "nobody"} {
			_, err := shop.Login(t, "acme").Publish(context.Background(), "interlock.tickets."+tenant, []byte(`{"id":"1","body":"Hello"}`))
			if !errors.Is(err, jetstream.ErrNoStreamResponse) {
				t.Errorf("publishing to %s: got %v, want no stream", tenant, err)
			}
		}
	})

	t.Run("nor read its outcomes or the inner queues", func(t *testing.T) {
		for _, subject := range []string{"interlock.outcomes.loja", "interlock.extract.acme", ">"} {
			isDenied(t, shop, "acme", func(conn *nats.Conn) error {
				_, err := conn.SubscribeSync(subject)
				return err
			})
		}
		isDenied(t, shop, "acme", func(conn *nats.Conn) error { return conn.Publish("$JS.API.CONSUMER.CREATE.OUTCOMES_loja", nil) })
	})
}

// isDenied checks that the bus refuses what a user tries.
func isDenied(t *testing.T, shop *harness.Shop, user string, try func(*nats.Conn) error) {
	t.Helper()
	conn := shop.Login(t, user, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})).Conn()
	harness.Check(t, try(conn))
	harness.Check(t, conn.FlushTimeout(harness.Patience)) // the refusal comes before the answer to this
	harness.Contains(t, fmt.Sprint(conn.LastError()), "Permissions Violation")
}

func TestOwnRecordsOnly_CheckRefusesUnscopedSQL(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	for missing, condition := range map[string]string{":tenant": "customer_id = :customer", ":customer": "tenant_id = :tenant"} {
		shop.Write(t, "tenants/acme/tools/bad.yaml",
			"name: bad\nrisk: low\nscope: customer\nreturns: { many: { id: string } }\nsql: SELECT id FROM orders WHERE "+condition)
		shop.Refuses(t, []string{"check"}, "tenants/acme/tools/bad.yaml:5", "must use "+missing)
	}
}
