package test

import (
	"testing"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/test/harness"
)

func TestSimulationIsHarmless_InShadowMode(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Edit(t, "tenants/acme/tenant.yaml", "mode: live", "") // shadow is the default
	shop.Up(t)
	defer shop.BackOffice().Snapshot(t)()

	for body, draft := range map[string]want{
		"Where is order 1001?":      tracked,
		"Please cancel order 1003.": {Status: "awaiting_approval", Effects: cancelled.Effects},
		chargedTwice:                {Status: "awaiting_approval", Reply: "$49.90", Effects: refunded.Effects},
	} {
		o := shop.Ask(t, ana.Writes(body)).Is(t, want{Status: "simulated", Reason: "shadow_mode"})
		if o.Reply != "" || o.Draft == nil {
			t.Fatalf("want a draft and nothing to send, got %s", o)
		}
		o.Draft.Is(t, draft)
	}
	if all := approvals(t, shop, "admin"); len(all) > 0 {
		t.Errorf("simulated plans wait for approval: %+v", all)
	}
	shop.Ask(t, lojaAna.Writes("Where is order 1001?")).Is(t, want{Status: "resolved", Reply: "TRK-LOJA-1", Effects: reply})
}

func TestSimulationIsHarmless_InLiveMode(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Edit(t, "tenants/acme/tools/vouchers.yaml", "AND id = :customer", "AND id = :customer AND name != 'Barred'")
	shop.Up(t)
	office := shop.BackOffice()

	t.Run("a plan has changed nothing when it leaves the sandbox", func(t *testing.T) {
		o := shop.newOrder(t)
		defer office.Snapshot(t)()
		shop.Insider(t).Intercept(t, bus.Execute, o.ticket)
	})

	t.Run("a failed second step keeps the first from running", func(t *testing.T) {
		o := shop.newOrder(t)
		office.Exec(t, `UPDATE customers SET name = 'Barred' WHERE id = ?`, o.id)
		defer office.Snapshot(t)()
		for _, e := range shop.Story(t, shop.Ask(t, o.ticket).Is(t, escalated("step_failed"))) {
			if e.Service == "executor" {
				t.Errorf("the plan reached the executor: %+v", e)
			}
		}
	})
}

func TestSimulationIsHarmless_CheckRefusesOneThatWrites(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Edit(t, "tenants/acme/tools/vouchers.yaml", "simulate: SELECT id FROM", "simulate: DELETE FROM")
	shop.Refuses(t, []string{"check"}, "tenants/acme/tools/vouchers.yaml:8", "SELECT")
}
