package test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// A status is what `interlock status --json` prints.
type status struct {
	Halted bool           `json:"halted"`
	Queued map[string]int `json:"queued"`
}

func statusOf(t *testing.T, shop *harness.Shop) status {
	t.Helper()
	return harness.Rows[status](t, shop, "status")[0]
}

// bareHalt publishes an empty message, and returns once every service has confirmed it.
func bareHalt(t *testing.T, in harness.Insider, header nats.Header) {
	t.Helper()
	confirmations, err := in.NATS.SubscribeSync(bus.Confirmations + ">")
	harness.Check(t, err)
	harness.Check(t, in.NATS.PublishMsg(&nats.Msg{Subject: "interlock.halt", Header: header}))
	for confirmed := map[string]bool{}; len(confirmed) < len(seal.Services); {
		msg, err := confirmations.NextMsg(harness.Patience)
		harness.Check(t, err)
		confirmed[msg.Subject] = true
	}
	harness.Check(t, confirmations.Unsubscribe())
}

func awaitStandstill(t *testing.T, in harness.Insider) {
	t.Helper()
	in.AwaitInstances(t, "every service to be halted and idle", len(seal.Services), func(i *pb.Instance) bool { return i.Halted && len(i.CallsInFlight) == 0 })
}

func TestHaltStopsEverything_UnderLoad(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	in := shop.Insider(t)
	orders := shop.newOrders(t, 40)
	before, after := orders[:30], orders[30:]

	shop.cancel(t, before[:15]...)
	shop.First(t, before[0].receipt)
	shop.cancel(t, before[15:]...)
	bareHalt(t, in, nil)
	awaitStandstill(t, in)
	unchanged := shop.BackOffice().Snapshot(t)
	shop.cancel(t, after...)

	victim := in.Instance(t, seal.Executor)
	in.Kill(t, victim)
	if !in.Successor(t, victim).Halted {
		t.Error("a new executor did not start halted")
	}
	shop.AwaitEvent(t, func(harness.Event) bool { return true }, "--kind", "halt") // audit goes on recording

	up.Stop(t)
	shop.Up(t)
	awaitStandstill(t, shop.Insider(t))
	if s := statusOf(t, shop.Shop); !s.Halted || s.Queued["intake.acme"] < len(after) {
		t.Errorf("after a restart, got %+v, want a halt with the later tickets still in intake", s)
	}
	unchanged()

	shop.Run(t, "resume")
	shop.finishesOnce(t, orders...)
	shop.Run(t, "audit", "verify")
}

func TestHaltStopsEverything_AtEveryStage(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	in := shop.Insider(t)
	queues := []bus.Queue{bus.Extract, bus.Risk, bus.Sandbox, bus.Execute, bus.Results}
	orders, held := shop.newOrders(t, len(queues)), map[bus.Queue][]byte{}
	for i, q := range queues {
		orders[i].receipt, held[q] = in.Intercept(t, q, orders[i].ticket)
	}
	in.Drain(t)

	bareHalt(t, in, nil)
	for q, msg := range held {
		in.Put(t, q.Subject("acme"), msg)
	}
	awaitStandstill(t, in)
	up.Stop(t) // a handler that had started would get to finish
	queued := statusOf(t, shop.Shop).Queued
	for _, q := range queues {
		if queued[string(q)] != 1 {
			t.Errorf("the queue %s holds %d messages, want the one that was put there", q, queued[string(q)])
		}
	}

	shop.Run(t, "resume")
	shop.Up(t)
	shop.finishesOnce(t, orders...)
}

func TestHaltStopsEverything_WhileAWriteAwaitsItsTurn(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	in := shop.Insider(t)
	o := shop.newOrder(t)
	unblock := shop.BackOffice().BlockWrites(t)
	shop.cancel(t, o)
	o.awaitWriter(t, in)

	// The command listens only briefly, so on a busy machine it may have to be run again.
	harness.Await(t, "`halt` to list the call in flight", func() bool {
		return strings.Contains(shop.Run(t, "halt", "a", "drill").Stdout, "in flight: cancel_order for acme's ticket "+o.ticket.ID)
	})
	unblock()
	awaitStandstill(t, in)
	harness.Contains(t, shop.Run(t, "status").Stdout, "Halted since", "a drill")
	up.Stop(t) // a write that had been sent would get to finish, but this one was still waiting for its turn
	shop.hasState(t, o, "processing 0")

	shop.Up(t)
	shop.Run(t, "resume")
	shop.finishesOnce(t, o)
}

func TestHaltStopsEverything_UntilTheRightResume(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	in := shop.Insider(t)
	stream, err := in.Stream(context.Background(), bus.HaltStream)
	harness.Check(t, err)
	last := func(subject string) (*jetstream.RawStreamMsg, error) {
		return stream.GetLastMsgForSubject(context.Background(), subject)
	}

	t.Run("a ticket system can't halt", func(t *testing.T) {
		isDenied(t, shop, "acme", func(conn *nats.Conn) error { return conn.Publish("interlock.halt", nil) })
		conn := shop.Login(t, "acme").Conn()
		for _, subject := range []string{"interlock.tickets.acme", "$JS.API.INFO"} {
			harness.Check(t, conn.PublishRequest(subject, "interlock.halt", nil)) // the bus answers to the reply subject
		}
		harness.Check(t, conn.FlushTimeout(harness.Patience))
		shop.Ask(t, ana.Writes("Where is order 1001?")).Is(t, tracked)
		if _, err := last(bus.Halt); !errors.Is(err, jetstream.ErrMsgNotFound) {
			t.Fatalf("looking for a halt gave %v, want none", err)
		}
	})

	t.Run("a halt that the stream refused is stored all the same", func(t *testing.T) {
		bareHalt(t, in, nats.Header{jetstream.ExpectedStreamHeader: {"ANOTHER"}})
		harness.Await(t, "an instance to store the halt", func() bool { return statusOf(t, shop).Halted })
		awaitStandstill(t, in)
		resumeForGood(t, in)
	})

	earlier, err := last(bus.Resume)
	harness.Check(t, err)
	in.Put(t, bus.Halt, nil)
	awaitStandstill(t, in)
	current, err := last(bus.Halt)
	harness.Check(t, err)
	fitting := &pb.Resume{HaltSequence: current.Sequence, HaltStoredAt: timestamppb.New(current.Time)}
	receipt := shop.Send(t, ana.Writes("Where is order 1001?"))

	for name, message := range map[string][]byte{
		"an empty resume":            nil,
		"a resume by a service":      in.Sign(t, seal.Executor, fitting),
		"a resume by a supervisor":   in.Sign(t, seal.User("admin"), fitting),
		"the resume of another halt": earlier.Data,
	} {
		t.Run(name+" clears nothing", func(t *testing.T) {
			in.Put(t, bus.Resume, message)
			if !statusOf(t, shop).Halted {
				t.Fatal("the halt was cleared")
			}
		})
	}
	awaitStandstill(t, in)
	if early := shop.Outcomes(t, receipt); len(early) > 0 {
		t.Errorf("a ticket ended during the halt: %v", early)
	}
	shop.AwaitEvent(t, func(e harness.Event) bool { return strings.Contains(e.Facts["cause"], "executor may not sign") }, "--incidents")
	shop.Run(t, "resume")
	shop.First(t, receipt).Is(t, tracked)
}

// resumeForGood repeats itself, since several instances may each store a halt that the stream refused.
func resumeForGood(t *testing.T, in harness.Insider) {
	t.Helper()
	ops := in.As(t, seal.Ops)
	harness.Await(t, "every service to resume", func() bool {
		_, _ = halt.Resume(t.Context(), ops, halt.Everything, func(s halt.State) error { return halt.Clear(t.Context(), ops, s, "test") }) // it fails if another halt overtakes it
		all := in.AwaitInstances(t, "every service", len(seal.Services), func(*pb.Instance) bool { return true })
		return !slices.ContainsFunc(all, (*pb.Instance).GetHalted)
	})
}
