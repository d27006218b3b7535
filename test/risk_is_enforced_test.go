package test

import (
	"context"
	"testing"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/test/harness"
)

func TestRiskIsEnforced_ByCheck(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, text, line, complaint string }{
		"a Low tool that writes": {"tools", `name: bad
risk: low
scope: customer
returns: { many: { id: string } }
sql: DELETE FROM orders WHERE tenant_id = :tenant AND customer_id = :customer RETURNING id`, "5", "low"},
		"a skill with a Critical tool": {"skills", "name: bad\nsteps:\n  - tool: delete_customer", "3", "delete_customer is Critical"},
		"a skill with an unknown tool": {"skills", "name: bad\nsteps:\n  - tool: wire_money", "3", `unknown tool "wire_money"`},
	} {
		t.Run(name, func(t *testing.T) {
			shop := harness.NewShop(t)
			file := "tenants/acme/" + c.file + "/bad.yaml"
			shop.Write(t, file, c.text)
			shop.Refuses(t, []string{"check"}, file+":"+c.line, c.complaint)
			shop.Refuses(t, []string{"up", "--listen", "127.0.0.1:0"}, c.complaint)
		})
	}

	t.Run("a rule that lowers a level", func(t *testing.T) {
		shop := harness.NewShop(t)
		shop.Edit(t, "tenants/acme/policy.yaml", "\nrules:\n", "\nrules:\n  lenient: { tool: refund_payment, risk: medium }\n")
		shop.Refuses(t, []string{"check"}, "tenants/acme/policy.yaml:")
	})
}

func TestRiskIsEnforced_ByPolicy(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Edit(t, "tenants/acme/policy.yaml", "\nrules:\n", "\nrules:\n  watched: { tool: cancel_order, when: args.order_id == '3004', risk: high }\n")
	shop.CancelUnasked(t)
	shop.Edit(t, "tenants/acme/policy.yaml", "max_calls: 3", "max_calls: 1")
	shop.Edit(t, "tenants/acme/policy.yaml", "max_amount: USD 10000.00", "max_amount: USD 150.00")
	shop.Edit(t, "tenants/loja/policy.yaml", "BRL 5000.00", "BRL 1000.00")
	office := shop.BackOffice()
	office.Exec(t, `UPDATE orders SET status = 'processing' WHERE tenant_id = 'acme' AND id IN ('1001', '2001');
		UPDATE payments SET status = 'authorized' WHERE tenant_id = 'acme' AND order_id IN ('1001', '2001');
		UPDATE payments SET status = 'captured' WHERE tenant_id = 'acme' AND order_id = '3002';
		UPDATE orders SET total_minor = 12000 WHERE id = '3002';
		UPDATE payments SET amount_minor = 12000 WHERE order_id = '3002'`)
	shop.Up(t)

	t.Run("a rule makes a call High", func(t *testing.T) {
		defer office.Snapshot(t)()
		shop.Ask(t, carla.Writes("Please cancel order 3004.")).Is(t, want{Status: "awaiting_approval", Detail: "watched"})
	})

	t.Run("a rule makes a call Critical", func(t *testing.T) {
		defer office.Snapshot(t)()
		shop.Ask(t, davi.Writes("I was charged twice for order 2001.")).Is(t, escalated("critical_risk"))
	})

	t.Run("a customer's budget makes a call High", func(t *testing.T) {
		shop.Ask(t, ana.Writes("Please cancel order 1003.")).Is(t, cancelled)
		shop.Ask(t, bob.Writes("Please cancel order 2001.")).Is(t, cancelled)
		second := park(t, shop, ana.Writes("Please cancel order 1001."))
		office.Has(t, "processing", `SELECT status FROM orders WHERE tenant_id = 'acme' AND id = '1001'`)
		if o := second.decide(t, "approve").Is(t, cancelled); o.Effects[0].Risk != "high" {
			t.Errorf("the cancellation is reported as %s, want high", o.Effects[0].Risk)
		}
	})

	t.Run("a tenant's budget makes a call Critical, whoever approves", func(t *testing.T) {
		first, second := park(t, shop, ana.Writes(chargedTwice)), park(t, shop, carla.Writes("I was charged twice for order 3002."))
		first.decide(t, "approve").Is(t, refunded)
		defer office.Snapshot(t)()
		second.decide(t, "approve").Is(t, escalated("critical_risk"))
	})
}

func TestRiskIsEnforced_MediumWaitsForItsAuditRecord(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.CancelUnasked(t)
	up := shop.Up(t)
	in := shop.Insider(t)
	defer shop.BackOffice().Snapshot(t)()
	_, plan := in.Intercept(t, bus.Execute, ana.Writes("Please cancel order 1003."))

	stream, err := in.Stream(context.Background(), bus.Audit.Stream())
	harness.Check(t, err)
	refusing := stream.CachedInfo().Config
	refusing.MaxMsgSize = 1
	_, err = in.UpdateStream(context.Background(), refusing)
	harness.Check(t, err)

	in.Put(t, bus.Execute.Subject("acme"), plan)
	up.AwaitLog(t, "recording effect_")
	up.Stop(t)
}
