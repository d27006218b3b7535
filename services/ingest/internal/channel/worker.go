package channel

import (
	"context"
	"errors"
	"fmt"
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

// A worker handles the items in one lane of one endpoint. It doesn't use the stage runner, because it retries for days
// and has work to do during a halt.
type worker struct {
	*endpoint
	lane     bus.Lane
	consumer jetstream.Consumer
	log      *slog.Logger
}

func newWorker(ctx context.Context, ep *endpoint, lane bus.Lane) (*worker, error) {
	name := lane.Consumer(ep.name)
	consumer, err := ep.lanes.Consumer(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("opening %s's queue %s: %w", ep.tenant.Name, name, err)
	}
	return &worker{endpoint: ep, lane: lane, consumer: consumer, log: slog.With("tenant", ep.tenant.Name, "queue", name)}, nil
}

// errNotYet puts an item back in its lane without counting a failure.
var errNotYet = errors.New("it is not the item's turn")

// active reports whether the worker's lane is to be read now.
func (w *worker) active() bool {
	halted := w.host.Halt.Stops(w.tenant.Name)
	switch w.lane {
	case bus.Returns:
		return true
	case bus.Waiting:
		return halted
	case bus.Outbox:
		return !halted
	default:
		return false
	}
}

// run starts no item after ctx ends. The items that it has started may go on until graceCtx ends.
func (w *worker) run(ctx, graceCtx context.Context) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	busy := make(chan struct{}, limit.ConcurrentDeliveries) // holds one token for each running handler
	for ctx.Err() == nil {
		if !w.active() {
			sleep(ctx, limit.HaltPoll)
			continue
		}
		// Wait until there is room for at least one more handler.
		busy <- struct{}{}
		<-busy
		// The fetch is short because it isn't cancelled: a message sent to a cancelled fetch would wait out its AckWait.
		batch, err := w.consumer.Fetch(cap(busy)-len(busy), jetstream.FetchMaxWait(limit.HaltPoll))
		if err == nil {
			for msg := range batch.Messages() {
				busy <- struct{}{}
				handlers.Go(func() {
					w.handle(graceCtx, msg)
					<-busy
				})
			}
			err = batch.Error()
		}
		if err != nil && ctx.Err() == nil {
			w.log.Warn("pulling", "error", err)
			sleep(ctx, limit.PostponeDelay)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// handle tries one item, and then acknowledges it or has the bus deliver it again later.
// Errors in answering the bus are ignored: a lost answer means one more try, which is safe.
func (w *worker) handle(ctx context.Context, msg jetstream.Msg) {
	meta, err := msg.Metadata()
	if err != nil {
		return
	}
	stopKeepAlive := stage.KeepAlive(msg)
	item, err := w.verifyItem(msg.Data())
	if err == nil {
		err = w.process(ctx, msg.Subject(), meta.Sequence.Stream, item)
	}
	age := time.Since(meta.Timestamp)
	result := "handled"
	postponed := errors.Is(err, errNotYet) || errors.Is(err, halt.ErrHalted)
	if err != nil && !postponed {
		w.log.Warn("a delivery failed", "parcel", item.GetId(), "error", err)
		if age > limit.DeliveryAge || errors.Is(err, errForeign) {
			result = "given_up"
			err = w.giveUp(ctx, msg, item)
		}
	}
	stopKeepAlive()
	switch {
	case err == nil:
		_ = msg.Ack()
	case postponed:
		result = "postponed"
		_ = msg.NakWithDelay(min(max(age/4, limit.ShortestTurnPause), limit.LongestTurnPause))
	default:
		result = "failed"
		_ = msg.NakWithDelay(backoff(age, err))
	}
	telemetry.Messages.WithLabelValues(w.lane.Consumer(w.name), w.tenant.Name, result).Inc()
}

// backoff grows with an item's age, which every instance knows and no halt or restart resets.
func backoff(age time.Duration, err error) time.Duration {
	pause := max(age/2, limit.FirstBackoff)
	if failure, ok := errors.AsType[*helpdesk.Failure](err); ok {
		pause = max(pause, failure.Wait)
	}
	return min(pause, limit.LongestDeliveryBackoff)
}

// process does an item's work if it is that item's turn.
func (w *worker) process(ctx context.Context, subject string, sequence uint64, item *pb.Parcel) error {
	// An item stays in the stream until it is done, so the first on its subject is the one whose turn it is.
	first, err := w.lanes.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(subject))
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return nil // another instance has done the item
	case err != nil:
		return fmt.Errorf("finding the first item in the queue: %w", err)
	case first.Sequence > sequence:
		return nil // likewise
	case first.Sequence < sequence || !w.active():
		return errNotYet
	case w.lane == bus.Waiting:
		return w.returnIfHalted(ctx, item)
	}
	began := time.Now()
	if err := w.protocol.deliver(ctx, item); err != nil {
		return err
	}
	if item.Outcome.GetQuestion().GetConfirmation() != "" {
		if err := w.conversations.Delivered(ctx, item.Outcome, began); err != nil {
			return err
		}
	}
	return w.clearWaiting(ctx, item)
}

// returnIfHalted gives a waiting customer to people. It reads the halt from the bus first, because an instance also
// counts as halted while it is only unsure.
func (w *worker) returnIfHalted(ctx context.Context, item *pb.Parcel) error {
	state, err := halt.Read(ctx, w.host.Client, w.tenant.Name)
	if err != nil {
		return err
	}
	if !state.Halted {
		return errNotYet
	}
	return w.returnToPeople(ctx, item.TicketId, item.ConversationId, outcome.Halted, state.Sequence)
}

// giveUp logs an incident and moves the message to the dead letters. item is nil if the message couldn't be verified.
func (w *worker) giveUp(ctx context.Context, msg jetstream.Msg, item *pb.Parcel) error {
	why := outcome.KeptFailing
	if item == nil {
		why = outcome.Unauthentic
	}
	if err := w.audit(ctx, item, event.Undelivered, why); err != nil {
		return err
	}
	return w.host.AddDeadLetter(ctx, w.tenant.Name, msg, string(why))
}
