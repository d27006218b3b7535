package plansim_test

import (
	"testing"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// BenchmarkRun simulates the three kinds of ticket that `interlock bench` sends.
func BenchmarkRun(b *testing.B) {
	c := foldertest.Shop(b, nil)
	foldertest.Query(b, c, "PRAGMA journal_mode = WAL")
	readers, err := connections.OpenAllReadOnly(b.Context(), c)
	if err != nil {
		b.Fatal(err)
	}
	defer readers.Close()
	acme := c.Tenants["acme"]
	for _, tc := range []struct{ intent, request, order string }{
		{"order_not_received", "Where is my order 1001?", "1001"},
		{"faq", "What is your return policy?", ""},
		{"cancel_order", "Please cancel order 1003.", "1003"},
	} {
		p := permit(acme, "ana", tc.intent, tc.order)
		p.State.UntrustedInput = tc.request + "\n\n" + foldertest.Chatter
		b.Run(tc.intent, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if r, err := plansim.Run(b.Context(), &acme.Rulebook, p, readers.Call); err != nil || r.Ending.Status != outcome.Resolved {
					b.Fatalf("got %q, %v", r.Status(), err)
				}
			}
		})
	}
}
