//go:build postgres

package test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

// BenchmarkExecutors gives the same queue of plans, each with one slow write, to one executor and then to four.
func BenchmarkExecutors(b *testing.B) {
	for _, ledger := range []string{"SQLite", "PostgreSQL"} {
		for workers := 1; workers <= 2; workers++ {
			b.Run(fmt.Sprintf("%s/workers=%d", ledger, workers), func(b *testing.B) {
				var one, four float64
				for b.Loop() {
					one, four = executorsRate(b, ledger, 1, workers), executorsRate(b, ledger, 4, workers)
				}
				b.ReportMetric(one, "one-tickets/s")
				b.ReportMetric(four, "four-tickets/s")
				b.ReportMetric(four/one, "times")
			})
		}
	}
}

func executorsRate(b *testing.B, ledger string, executors, workers int) (perSecond float64) {
	const tickets, toolTime = 400, 50 * time.Millisecond
	var firstCall time.Time
	var first sync.Once
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		first.Do(func() { firstCall = time.Now() })
		time.Sleep(toolTime)
		fmt.Fprint(w, "{}")
	}))
	defer api.Close()

	shop := newVoucherShop(b)
	shop.Append(b, "tenants/acme/tenant.yaml", fmt.Sprintf("apis: { vouchers: { url: %q, dedicated: true } }\n", api.URL))
	shop.Write(b, "tenants/acme/tools/vouchers.yaml", `
name: issue_voucher
risk: medium
scope: customer
params: { order_id: string }
simulate: get_order
http: { path: /vouchers, json: { customer: ":customer", order: ":order_id" } }
responses: { done: [{ http: 200 }] }
`)
	shop.Edit(b, "tenants/acme/skills/vouchers.yaml", "  - { tool: cancel_order, args: { order_id: order.id } }\n", "")
	if ledger == "PostgreSQL" {
		shop.Write(b, "secrets/ledger", postgrestest.New(b).URL)
		shop.Append(b, "interlock.yaml", "ledger: { postgres: file:secrets/ledger }\n")
	}
	shop.ExternalBus(b)
	processes := shop.Serve(b, seal.Ingest, seal.Extractor, seal.Risk, seal.Sandbox, seal.Audit)
	orders, in := shop.newOrders(b, tickets), shop.Insider(b)
	shop.cancel(b, orders...)
	harness.Await(b, "every plan to be queued", func() bool {
		lag, err := in.Lag(context.Background(), bus.Execute, "acme")
		return err == nil && lag == tickets
	})

	shop.Run(b, "halt") // so that all start together
	processes = append(processes, shop.Serve(b, slices.Repeat([]string{fmt.Sprint(seal.Executor, " --workers ", workers)}, executors)...)...)
	shop.Run(b, "resume")
	for _, o := range orders {
		shop.Final(b, o.receipt).Is(b, want{Status: "resolved", Effects: "issue_voucher " + reply})
	}
	first.Do(func() {}) // orders the read of firstCall
	perSecond = tickets / time.Since(firstCall).Seconds()
	for _, p := range processes {
		p.Stop(b)
	}
	return perSecond
}
