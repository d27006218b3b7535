package channel

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A courier works off one lane of one link. It is not a stage, since it retries for days and has work to do during a halt.
type courier struct {
	*link
	lane     bus.Lane
	consumer jetstream.Consumer
	log      *slog.Logger
}

func newCourier(ctx context.Context, l *link, lane bus.Lane) (*courier, error) {
	consumer, err := l.parcels.Consumer(ctx, lane.Consumer(l.name))
	return &courier{l, lane, consumer, slog.With("tenant", l.tenant.Name, "queue", lane.Consumer(l.name))}, err
}

// errNotYet hands a parcel back without counting a failure.
var errNotYet = errors.New("it is not the parcel's turn")

func (c *courier) onDuty() bool {
	halted := c.host.Halt.Stops(c.tenant.Name)
	return c.lane == bus.Returns || c.lane == bus.Waiting && halted || c.lane == bus.Outbox && !halted
}

// run starts no parcel after running ends, and goes on with none after working does.
func (c *courier) run(running, working context.Context) {
	var hands sync.WaitGroup
	defer hands.Wait()
	busy := make(chan struct{}, limit.Couriers)
	for running.Err() == nil {
		if !c.onDuty() {
			rest(running, limit.HaltPoll)
			continue
		}
		busy <- struct{}{}
		<-busy
		// The wait is short because it isn't cancelled: a message sent to a closed request would sit out its AckWait.
		batch, err := c.consumer.Fetch(cap(busy)-len(busy), jetstream.FetchMaxWait(limit.HaltPoll))
		if err == nil {
			for msg := range batch.Messages() {
				busy <- struct{}{}
				hands.Go(func() { c.settle(working, msg); <-busy })
			}
			err = batch.Error()
		}
		if err != nil && running.Err() == nil {
			c.log.Warn("pulling", "error", err)
			rest(running, limit.Postponement)
		}
	}
}

func rest(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// settle answers the bus. An answer that is lost means one more delivery, which is safe.
func (c *courier) settle(ctx context.Context, msg jetstream.Msg) {
	meta, err := msg.Metadata()
	if err != nil {
		return
	}
	stop := stage.KeepAlive(msg)
	p, err := c.unwrap(msg.Data())
	if err == nil {
		err = c.carry(ctx, msg.Subject(), meta.Sequence.Stream, p)
	}
	age, result := time.Since(meta.Timestamp), "handled"
	putOff := errors.Is(err, errNotYet) || errors.Is(err, halt.ErrHalted)
	if err != nil && !putOff {
		c.log.Warn("a delivery failed", "parcel", p.GetId(), "error", err)
		if age > limit.DeliveryAge || errors.Is(err, errForeign) {
			err, result = c.abandon(ctx, msg, p), "given_up"
		}
	}
	stop()
	switch {
	case err == nil:
		_ = msg.Ack()
	case putOff:
		_, result = msg.NakWithDelay(min(max(age/4, limit.ShortestTurnPause), limit.LongestTurnPause)), "postponed"
	default:
		_, result = msg.NakWithDelay(backoff(age, err)), "failed"
	}
	telemetry.Messages.WithLabelValues(c.lane.Consumer(c.name), c.tenant.Name, result).Inc()
}

// backoff grows with a parcel's age, which every instance knows and no halt or restart resets.
func backoff(age time.Duration, err error) time.Duration {
	pause := max(age/2, limit.FirstBackoff)
	if failure, ok := errors.AsType[*helpdesk.Failure](err); ok {
		pause = max(pause, failure.Wait)
	}
	return min(pause, limit.DeliveryPause)
}

func (c *courier) carry(ctx context.Context, subject string, sequence uint64, p *pb.Parcel) error {
	// A parcel stays in the stream until it is done, so the first on its subject is the one whose turn it is.
	first, err := c.parcels.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(subject))
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && first.Sequence > sequence:
		return nil // another instance has done it
	case err != nil:
		return err
	case first.Sequence < sequence || !c.onDuty():
		return errNotYet
	case c.lane == bus.Waiting:
		return c.returnIfHalted(ctx, p)
	}
	began := time.Now()
	if err := c.protocol.deliver(ctx, p); err != nil {
		return err
	}
	if p.Outcome.GetQuestion().GetConfirmation() != "" {
		if err := c.conversations.Delivered(ctx, p.Outcome, began); err != nil {
			return err
		}
	}
	return c.clearWaiting(ctx, p)
}

// returnIfHalted asks the bus, because an instance also counts as halted while it is only unsure.
func (c *courier) returnIfHalted(ctx context.Context, p *pb.Parcel) error {
	state, err := halt.Read(ctx, c.host.Client, c.tenant.Name)
	if err != nil {
		return err
	} else if !state.Halted {
		return errNotYet
	}
	return c.returnToPeople(ctx, p.TicketId, p.ConversationId, outcome.Halted, state.Sequence)
}

func (c *courier) abandon(ctx context.Context, msg jetstream.Msg, p *pb.Parcel) error {
	why := outcome.KeptFailing
	if p == nil {
		why = outcome.Unauthentic
	}
	if err := c.record(ctx, p, event.Undelivered, why); err != nil {
		return err
	}
	return c.host.AddDeadLetter(ctx, c.tenant.Name, msg, string(why))
}
