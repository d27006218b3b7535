package test

import (
	"context"
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

func TestEffectsHappenOnce_ForTwoTicketsAboutOnePayment(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	// The back office never marks a payment as refunded, so only Interlock can prevent a second refund.
	shop.Edit(t, "common/tools/payments.yaml", "SET status = 'refunded'", "SET status = 'captured'")
	shop.Up(t)
	in := shop.Insider(t)

	receipts := []harness.Receipt{shop.Send(t, ana.Writes(chargedTwice)), shop.Send(t, ana.Writes(chargedTwice))}
	both := []parked{awaitParked(t, shop, receipts[0]), awaitParked(t, shop, receipts[1])}
	for _, a := range []*pb.Approval{fetchApproval(t, in, both[0]), fetchApproval(t, in, both[1])} {
		harness.Check(t, approveOnBus(t, in, seal.User("admin"), a)) // the command would wait for the refund
	}
	winner, loser := shop.Final(t, receipts[0]), shop.Final(t, receipts[1])
	if winner.Status != refunded.Status {
		winner, loser = loser, winner
	}
	winner.Is(t, refunded)
	loser.Is(t, escalated("already_done"))
	shop.Ask(t, ana.Writes(chargedTwice)).Is(t, escalated("already_done"))
	shop.BackOffice().Has(t, oneRefund, acmesRefunds)
}

func TestEffectsHappenOnce_ForAnIDSentAgain(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	o := shop.newOrder(t)
	copies := []harness.Receipt{shop.Send(t, o.ticket), shop.Send(t, o.ticket), shop.Send(t, o.ticket)}
	first := shop.First(t, copies[0]).Is(t, compensated)

	up.Stop(t)
	shop.BackOffice().Exec(t, `UPDATE orders SET status = 'processing' WHERE id = ?`, o.id) // the skill would run again
	shop.Up(t)
	for _, receipt := range append(copies, shop.Send(t, o.ticket)) {
		if again := shop.First(t, receipt); again.String() != first.String() {
			t.Errorf("a copy got another outcome\n got %s\nwant %s", again, first)
		}
	}
	shop.hasState(t, o, "processing 1")
}

func TestEffectsHappenOnce_WhenTheExecutorCrashes(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Up(t)
	in := shop.Insider(t)

	t.Run("before a write", func(t *testing.T) {
		o := shop.newOrder(t)
		unblock := shop.BackOffice().BlockWrites(t)
		shop.cancel(t, o)
		victim := o.awaitWriter(t, in)
		in.Kill(t, victim)
		unblock()
		in.Successor(t, victim)
		shop.finishesOnce(t, o)
	})

	t.Run("after a write that the ledger doesn't know of", func(t *testing.T) {
		o := shop.newOrder(t)
		unblockOffice := shop.BackOffice().BlockWrites(t)
		shop.cancel(t, o)
		victim := o.awaitWriter(t, in)
		ledger := shop.Database("data/ledger.db")
		// Refusing this one update, unlike a lock, lets the write itself be tried again.
		ledger.Exec(t, `CREATE TRIGGER forgetful BEFORE UPDATE ON interlock_jobs WHEN NEW.job != OLD.job BEGIN SELECT RAISE(ABORT, 'disk full'); END`)
		unblockOffice()
		harness.Await(t, "the order to be cancelled", func() bool {
			return shop.BackOffice().Query(t, `SELECT status FROM orders WHERE id = ?`, o.id) == "cancelled"
		})
		in.Kill(t, victim)
		ledger.Exec(t, `DROP TRIGGER forgetful`)
		shop.finishesOnce(t, o)
	})
}

func TestEffectsHappenOnce_WithCompetingExecutors(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.Up(t)
	shop.Serve(t, seal.Executor)
	in := shop.Insider(t)

	t.Run("sharing the load", func(t *testing.T) {
		orders := shop.newOrders(t, 20)
		shop.cancel(t, orders...)
		shop.finishesOnce(t, orders...)
	})

	t.Run("both in the middle of one write", func(t *testing.T) {
		o := shop.newOrder(t)
		unblock := shop.BackOffice().BlockWrites(t)
		shop.cancel(t, o)
		o.awaitWriter(t, in)
		// A wake has whichever executor gets it take up the job, as a redelivery would.
		executor := in.As(t, seal.Executor)
		harness.Await(t, "the other executor to take up the job", func() bool {
			harness.Check(t, executor.Send(context.Background(), &pb.Wake{Header: &pb.Header{Tenant: "acme", TicketId: o.ticket.ID}, Due: timestamppb.Now()}))
			executors := in.AwaitInstances(t, "both executors", 2, func(i *pb.Instance) bool { return i.Service == seal.Executor })
			return !slices.ContainsFunc(executors, func(i *pb.Instance) bool { return !o.isInFlight(i) })
		})
		unblock()
		in.Drain(t)
		shop.finishesOnce(t, o)
	})
}
