package test

import (
	"testing"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

func TestHaltStopsEverything_OfOneTenantOrTool(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	up := shop.Up(t)
	const whereIs1001 = "Where is order 1001?"
	lojaGoesOn := func() { shop.Ask(t, lojaAna.Writes(whereIs1001)).Is(t, want{Status: "resolved", Effects: reply}) }
	shop.Refuses(t, []string{"halt", "--tenant", "acne"}, "nothing was halted", "acme")
	shop.Refuses(t, []string{"halt", "--tool", "refund"}, "nothing was halted", "refund_payment")

	unchanged := shop.BackOffice().Snapshot(t)
	refund := park(t, shop, ana.Writes(chargedTwice))
	shop.Run(t, "halt", "--tool", "refund_payment", "the bank is down")
	shop.Run(t, "halt", "--tenant", "acme", "--as", "admin")
	up.Stop(t)
	shop.Up(t)
	held := shop.Send(t, ana.Writes(whereIs1001))
	lojaGoesOn()
	harness.Contains(t, shop.Run(t, "resume").Stdout, "no such halt", "the tenant acme", "the tool refund_payment")
	harness.Contains(t, shop.Run(t, "status").Stdout, "Running.", "the tool refund_payment, since", "the bank is down", "acme: intake 1")
	executor := shop.Insider(t).AwaitInstances(t, "an executor", 1, func(i *pb.Instance) bool { return i.Service == seal.Executor && !i.Halted })[0]
	awaitPage(t, executor, "/metrics", `interlock_queue_lag{queue="execute",tenant="acme"} 0`)
	awaitPage(t, shop.Insider(t).Instance(t, seal.Ingest), "/metrics", `interlock_queue_lag{queue="intake",tenant="acme"} 1`)

	shop.Run(t, "resume", "--tenant", "acme", "--as", "admin")
	shop.First(t, held).Is(t, tracked)
	refund.decide(t, "approve").Is(t, escalated("tool_halted"))
	shop.Ask(t, ana.Writes(chargedTwice)).Is(t, escalated("tool_halted"))
	unchanged()

	shop.Run(t, "resume", "--tool", "refund_payment")
	var again harness.Receipt
	harness.Await(t, "every stage to learn of the resume", func() bool {
		again = shop.Send(t, ana.Writes(chargedTwice))
		return shop.First(t, again).Reason != "tool_halted"
	})
	awaitParked(t, shop, again).decide(t, "approve").Is(t, refunded)
	shop.AwaitEvent(t, func(e harness.Event) bool { return e.Facts["subject"] == "interlock.halt.tool.refund_payment" }, "--kind", "halt")
}
