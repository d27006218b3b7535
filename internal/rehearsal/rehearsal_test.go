package rehearsal_test

import (
	"testing"

	"github.com/interlock/interlock/internal/config/configtest"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/reading"
	"github.com/interlock/interlock/internal/rehearsal"
)

// BenchmarkRun rehearses the three kinds of ticket that `interlock bench` sends.
func BenchmarkRun(b *testing.B) {
	c := configtest.Shop(b, nil)
	configtest.Query(b, c, "PRAGMA journal_mode = WAL")
	readers, err := reading.OpenAll(b.Context(), c)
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
		p.State.UntrustedInput = tc.request + "\n\n" + configtest.Chatter
		b.Run(tc.intent, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if r, err := rehearsal.Run(b.Context(), acme, p, readers.Call); err != nil || r.Ending.Status != outcome.Resolved {
					b.Fatalf("got %q, %v", r.Status(), err)
				}
			}
		})
	}
}
