package test

import (
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

func TestExternalBus(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	server := shop.ExternalBus(t)

	t.Run("a command starts no services of its own", func(t *testing.T) {
		shop.Refuses(t, []string{"approvals", "list"}, "interlock serve")
	})

	shop.Serve(t, seal.Services...)

	t.Run("tickets and approvals", func(t *testing.T) {
		shop.Ask(t, ana.Writes("Where is order 1001?")).Is(t, tracked)
		park(t, shop, ana.Writes(chargedTwice)).decide(t, "approve").Is(t, refunded)
		shop.BackOffice().Has(t, oneRefund, acmesRefunds)
		shop.Run(t, "audit", "verify")
	})

	t.Run("the accounts are as on the embedded bus", func(t *testing.T) {
		isDenied(t, shop, "acme", func(conn *nats.Conn) error { return conn.Publish("interlock.halt", nil) })
	})

	t.Run("a service that loses the bus counts as halted", func(t *testing.T) {
		executor := shop.Insider(t).Instance(t, seal.Executor)
		server.Shutdown()
		awaitPage(t, executor, "/metrics", "\ninterlock_halted 1\n")
		awaitPage(t, executor, "/readyz", "503 Service Unavailable")
		awaitPage(t, executor, "/healthz", "200 OK")
	})
}
