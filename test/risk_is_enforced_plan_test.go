package test

import (
	"bytes"
	"strconv"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

func TestRiskIsEnforced_TheExecutorTrustsNoPlan(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Up(t)
	in, office := shop.Insider(t), shop.BackOffice()

	isRefused := func(t *testing.T, tenant string, plan []byte, cause string) {
		t.Helper()
		defer office.Snapshot(t)()
		sequence := strconv.FormatUint(in.Put(t, bus.Execute.Subject(tenant), plan), 10)
		incident := shop.AwaitEvent(t, func(e harness.Event) bool { return e.Service == "executor" && e.Facts["sequence"] == sequence },
			"--incidents", "--kind", "message_refused", "--tenant", tenant)
		harness.Contains(t, incident.Facts["cause"], cause)
	}
	// resigned is what a sandbox that was taken over could send.
	resigned := func(t *testing.T, genuine []byte, change func(*pb.Plan)) []byte {
		plan := seal.Unverified[*pb.Plan](genuine)
		change(plan)
		return in.Sign(t, seal.Sandbox, plan)
	}

	for _, c := range []struct {
		name, cause string
		forge       func(t *testing.T, genuine []byte) []byte
	}{
		{"not sealed", "not sealed", func(*testing.T, []byte) []byte { return []byte(`{"tool":"transfer_funds"}`) }},
		{"altered", "signature doesn't match", func(_ *testing.T, genuine []byte) []byte {
			return bytes.Replace(genuine, []byte("Cancelled."), []byte("Cancelled!"), 1)
		}},
		{"signed with another folder's key", "unknown key", func(t *testing.T, genuine []byte) []byte {
			stranger, err := seal.LoadSigner(harness.NewShop(t).Dir, seal.Sandbox)
			harness.Check(t, err)
			forged, err := stranger.Marshal(seal.Unverified[*pb.Plan](genuine))
			harness.Check(t, err)
			return forged
		}},
		{"signed by another service", "extractor may not sign", func(t *testing.T, genuine []byte) []byte {
			return in.Sign(t, seal.Extractor, seal.Unverified[*pb.Plan](genuine))
		}},
		{"without a permit", "no valid permit", func(t *testing.T, genuine []byte) []byte {
			return resigned(t, genuine, func(p *pb.Plan) { p.Permit = nil })
		}},
		{"with the permit of another ticket", "permit is for another", func(t *testing.T, genuine []byte) []byte {
			return resigned(t, genuine, func(p *pb.Plan) { p.Header.TicketId = "another" })
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, genuine := in.Intercept(t, bus.Execute, shop.newOrder(t).ticket)
			isRefused(t, "acme", c.forge(t, genuine), c.cause)
		})
	}

	t.Run("on another tenant's subject, or replayed", func(t *testing.T) {
		o := shop.newOrder(t)
		var plan []byte
		o.receipt, plan = in.Intercept(t, bus.Execute, o.ticket)
		isRefused(t, "loja", plan, "another tenant")

		in.Put(t, bus.Execute.Subject("acme"), plan)
		shop.finishesOnce(t, o)
		isRefused(t, "acme", plan, "already has a plan")
	})

	t.Run("with effects that the skill wouldn't have", func(t *testing.T) {
		receipt, genuine := in.Intercept(t, bus.Execute, shop.newOrder(t).ticket)
		defer office.Snapshot(t)()
		in.Put(t, bus.Execute.Subject("acme"), resigned(t, genuine, func(p *pb.Plan) {
			p.Simulation.Effects[0].Args.Fields["order_id"] = structpb.NewStringValue("1003")
		}))
		shop.First(t, receipt).Is(t, escalated("records_changed"))
	})

	t.Run("that calls a refund Medium", func(t *testing.T) {
		receipt, genuine := in.Intercept(t, bus.Execute, ana.Writes(chargedTwice))
		defer office.Snapshot(t)()
		in.Put(t, bus.Execute.Subject("acme"), resigned(t, genuine, func(p *pb.Plan) { p.Simulation.Effects[0].Risk = "medium" }))
		shop.First(t, receipt).Is(t, waiting)
	})
}
