package test

import (
	"context"
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

const (
	chargedTwice = "I was charged twice for order 1002."
	acmesRefunds = `SELECT payment_id, amount_minor, currency FROM refunds WHERE tenant_id = 'acme'`
	oneRefund    = "p3 4990 USD"
)

// A parked ticket waits for a supervisor.
type parked struct {
	shop     *harness.Shop
	receipt  harness.Receipt
	approval string
}

func park(t *testing.T, shop *harness.Shop, ticket harness.Ticket) parked {
	t.Helper()
	return awaitParked(t, shop, shop.Send(t, ticket))
}

func awaitParked(t *testing.T, shop *harness.Shop, receipt harness.Receipt) parked {
	t.Helper()
	return parked{shop, receipt, shop.First(t, receipt).Is(t, waiting).ApprovalID}
}

func (p parked) command(verb, supervisor string) []string {
	return []string{"approvals", verb, p.approval, "--as", supervisor}
}

// decide approves or rejects as the shop's first supervisor, and returns the final outcome.
func (p parked) decide(t *testing.T, verb string) harness.Outcome {
	t.Helper()
	p.shop.Run(t, p.command(verb, "admin")...)
	return p.shop.Final(t, p.receipt)
}

// An approval is a line of `interlock approvals list --json`.
type approval struct {
	ID       string           `json:"id"`
	TicketID string           `json:"ticket_id"`
	Effects  []harness.Effect `json:"effects"`
}

func approvals(t *testing.T, shop *harness.Shop, supervisor string) []approval {
	t.Helper()
	return harness.Rows[approval](t, shop, "approvals", "list", "--as", supervisor)
}

func approvalOf(t *testing.T, shop *harness.Shop, ticket harness.Ticket) approval {
	t.Helper()
	all := approvals(t, shop, "admin")
	i := slices.IndexFunc(all, func(a approval) bool { return a.TicketID == ticket.ID })
	if i < 0 {
		t.Fatalf("ticket %s is not among %+v", ticket.ID, all)
	}
	return all[i]
}

func TestRiskIsEnforced_HighWaitsAcrossARestart(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	up := shop.Up(t)
	unchanged := shop.BackOffice().Snapshot(t)
	ticket := ana.Writes(chargedTwice)
	refund := park(t, shop, ticket)
	up.Stop(t)
	shop.Up(t)
	unchanged()

	if listed := approvalOf(t, shop, ticket); listed.ID != refund.approval {
		t.Errorf("the list has the approval %s, and the outcome %s", listed.ID, refund.approval)
	}
	o := refund.decide(t, "approve").Is(t, refunded)
	if o.Seq != 2 {
		t.Errorf("the final outcome has seq %d, want 2", o.Seq)
	}
	harness.Contains(t, o.Reply, "$49.90")
	shop.Refuses(t, refund.command("approve", "admin"), "already been decided")
	shop.BackOffice().Has(t, oneRefund, acmesRefunds)
	shop.AwaitEvent(t, func(e harness.Event) bool { return e.Facts["supervisor"] == "admin" }, "--kind", "approval_decided")
}

func TestRiskIsEnforced_HighNeedsAValidApproval(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Edit(t, "tenants/loja/policy.yaml", "approval_expiry: 24h", "approval_expiry: 1s")
	shop.Append(t, "interlock.yaml", "  lia:\n    roles: { loja: supervisor }\n")
	shop.Run(t, "keys")
	shop.Up(t)
	in, office := shop.Insider(t), shop.BackOffice()

	t.Run("rejected", func(t *testing.T) {
		defer office.Snapshot(t)()
		refund := park(t, shop, ana.Writes(chargedTwice))
		refund.decide(t, "reject").Is(t, escalated("approval_rejected"))
		shop.Refuses(t, refund.command("approve", "admin"), "already been decided")
	})

	t.Run("expired", func(t *testing.T) {
		defer office.Snapshot(t)()
		ticket := davi.Writes("I was charged twice for order 2001.")
		shop.Final(t, shop.Send(t, ticket)).Is(t, escalated("approval_expired"))
		request := shop.AwaitEvent(t, func(e harness.Event) bool { return e.TicketID == ticket.ID }, "--kind", "approval_requested")
		shop.Refuses(t, []string{"approvals", "approve", request.Facts["approval"], "--as", "lia"}, "expired")
	})

	t.Run("not by another tenant's supervisor", func(t *testing.T) {
		defer office.Snapshot(t)()
		refund := park(t, shop, ana.Writes(chargedTwice))
		if seen := approvals(t, shop, "lia"); len(seen) > 0 {
			t.Errorf("loja's supervisor sees %+v", seen)
		}
		shop.Refuses(t, refund.command("approve", "lia"), "none of this supervisor's tenants")
		shop.Refuses(t, refund.command("reject", "lia"), "none of this supervisor's tenants")
		refusesDecision(t, in, seal.User("lia"), fetchApproval(t, in, refund), "none of this supervisor's tenants")
	})

	t.Run("not by a service or an operator", func(t *testing.T) {
		defer office.Snapshot(t)()
		a := fetchApproval(t, in, park(t, shop, ana.Writes(chargedTwice)))
		refusesDecision(t, in, seal.Sandbox, a, "may not sign")
		refusesDecision(t, in, seal.Ops, a, "may not sign")
	})

	t.Run("not of other arguments", func(t *testing.T) {
		defer office.Snapshot(t)()
		a := fetchApproval(t, in, park(t, shop, ana.Writes(chargedTwice)))
		a.Effects[0].Args.Fields["amount"] = structpb.NewStringValue("USD 1.00")
		refusesDecision(t, in, seal.User("admin"), a, "not about the plan that is waiting")
	})

	t.Run("the amount changed meanwhile", func(t *testing.T) {
		refund := park(t, shop, ana.Writes(chargedTwice))
		office.Exec(t, `UPDATE orders SET total_minor = 99000 WHERE tenant_id = 'acme' AND id = '1002';
			UPDATE payments SET amount_minor = 99000 WHERE tenant_id = 'acme' AND order_id = '1002'`)
		defer office.Snapshot(t)()
		refund.decide(t, "approve").Is(t, escalated("records_changed"))
	})

	t.Run("it was refunded by hand meanwhile", func(t *testing.T) {
		refund := park(t, shop, ana.Writes(chargedTwice))
		office.Exec(t, `UPDATE payments SET status = 'refunded' WHERE tenant_id = 'acme' AND id = 'p2'`)
		defer office.Snapshot(t)()
		refund.decide(t, "approve").Is(t, escalated("records_changed"))
	})
}

func fetchApproval(t *testing.T, in harness.Insider, p parked) *pb.Approval {
	t.Helper()
	page, err := bus.Ask[*pb.ApprovalPage](context.Background(), in.As(t, seal.User("admin")), bus.Approvals, &pb.ApprovalQuery{Id: p.approval})
	harness.Check(t, err)
	return page.Approvals[0]
}

// approveOnBus skips the checks that the command makes first.
func approveOnBus(t *testing.T, in harness.Insider, key string, a *pb.Approval) error {
	t.Helper()
	_, err := bus.Ask[*pb.DecisionReceipt](context.Background(), in.As(t, key), bus.Decisions, &pb.Decision{Approval: a, Approved: true})
	return err
}

func refusesDecision(t *testing.T, in harness.Insider, key string, a *pb.Approval, complaint string) {
	t.Helper()
	err := approveOnBus(t, in, key, a)
	if err == nil {
		t.Fatalf("the executor took a decision signed by %s", key)
	}
	harness.Contains(t, err.Error(), complaint)
}

func TestRiskIsEnforced_AChangedConfigurationVoidsAnApproval(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	defer shop.BackOffice().Snapshot(t)()
	up := shop.Up(t)
	// No change alters the refund's arguments, so only its version can void the approval.
	for _, change := range []struct{ name, file, from, to string }{
		{"skill", "common/skills/payments.yaml", "require: size(charges) == 2 &&", "require: 2 == size(charges) &&"},
		{"tool", "common/tools/payments.yaml", "SET status = 'refunded'", "SET status = 'declined'"},
		{"policy", "tenants/acme/policy.yaml", "max_calls: 3", "max_calls: 4"},
		{"mode", "tenants/acme/tenant.yaml", "mode: live", "mode: shadow"},
	} {
		t.Run(change.name, func(t *testing.T) {
			refund := park(t, shop, ana.Writes(chargedTwice))
			up.Stop(t)
			shop.Edit(t, change.file, change.from, change.to)
			up = shop.Up(t)
			refund.decide(t, "approve").Is(t, escalated("config_changed"))
		})
	}
}
