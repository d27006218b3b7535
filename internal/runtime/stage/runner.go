// Package stage is the one way in which work is taken from the bus.
//
// This file pulls, waits out the halt, keeps messages alive, retries and acknowledges.
// On top of it, a Stage verifies, traces, audits and publishes, so that a service is a typed handler.
package stage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A Source is one tenant's consumer, and what to do with its messages.
type Source struct {
	Queue, Tenant string
	Consumer      jetstream.Consumer
	// Pace, if set, is called before each pull, and may hold it back until ctx ends.
	Pace func(ctx context.Context, messages int)
	// Prepare is called in the order of delivery, and must not block.
	Prepare func(jetstream.Msg, *jetstream.MsgMetadata) Task
}

// A Task is the work that one message asks for. The message is acknowledged once Do or GiveUp returns nil.
type Task struct {
	// Keys put the task behind this instance's earlier tasks that share one.
	Keys []string
	// Do must be safe to repeat.
	Do func(context.Context) error
	// GiveUp ends the ticket when Do can't. Without it, the message comes back for ever.
	GiveUp func(context.Context, *outcome.Stop) error
}

// Later is an error that hands a message back for a while, perhaps to another instance.
// Its value is the reason for giving up if that happens too often.
type Later outcome.Reason

func (l Later) Error() string { return "put off: " + string(l) }

// ErrWait keeps a message in hand until another process has done its part, and uses up no failure or delivery.
var ErrWait = errors.New("waiting for another process")

// A busyError comes from a back end that has said when to come back.
type busyError interface {
	error
	RetryAfter() time.Duration
}

// Run works on the sources until ctx ends and the tasks in hand have finished or had their grace.
func Run(ctx context.Context, h *service.Instance, sources ...Source) {
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	context.AfterFunc(ctx, func() { time.AfterFunc(limit.Grace, abandon) })
	var all sync.WaitGroup
	for _, s := range sources {
		r := &runner{Source: s, halt: h.Halt, workers: h.Workers, running: ctx, working: working, log: slog.With("queue", s.Queue, "tenant", s.Tenant)}
		h.ReportLag(s.Queue, s.Tenant, s.Consumer)
		all.Go(r.pull)
	}
	h.Ready()
	all.Wait()
}

type runner struct {
	Source
	halt    *halt.Watch
	workers int
	log     *slog.Logger
	// No try starts after running ends, and none goes on after working does.
	running, working context.Context
	order            order
}

// gather is how long a busy instance waits for more hands to come free, since each request costs as much as a message.
const gather = 2 * time.Millisecond

// pull asks for no more messages than it has hands for, so the rest stay free for other instances.
func (r *runner) pull() {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	busy, hands := make(chan struct{}, r.workers), make(chan func())
	defer close(hands)
	for r.halt.Wait(r.running, r.Tenant) == nil {
		busy <- struct{}{}
		<-busy
		if len(busy) > cap(busy)/2 {
			r.pause(gather)
		}
		if r.Pace != nil {
			r.Pace(r.running, cap(busy)-len(busy))
		}
		if err := r.fetch(cap(busy)-len(busy), func(msg jetstream.Msg, meta *jetstream.MsgMetadata) {
			task := r.Prepare(msg, meta)
			await, leave := r.order.join(task.Keys)
			busy <- struct{}{}
			hand(&tasks, hands, func() {
				defer func() { leave(); <-busy }()
				stop := KeepAlive(msg)
				await()
				result := r.settle(task, meta.NumDelivered)
				stop()
				r.answer(msg, result)
			})
		}); err != nil && r.running.Err() == nil {
			r.log.Warn("pulling", "error", err)
			r.pause(limit.Postponement)
		}
	}
}

// hand gives work to an idle goroutine, or to a new one that then stays. That saves growing a stack for each message.
func hand(all *sync.WaitGroup, idle chan func(), work func()) {
	select {
	case idle <- work:
	default:
		all.Go(func() {
			work()
			for work := range idle {
				work()
			}
		})
	}
}

func (r *runner) fetch(n int, start func(jetstream.Msg, *jetstream.MsgMetadata)) error {
	// The wait is short because it isn't cancelled: a message sent to a closed request would sit out its AckWait.
	batch, err := r.Consumer.Fetch(n, jetstream.FetchMaxWait(500*time.Millisecond))
	if err != nil {
		return err
	}
	for msg := range batch.Messages() {
		if meta, err := msg.Metadata(); err == nil {
			start(msg, meta)
		}
	}
	return batch.Error()
}

// KeepAlive keeps a message from other instances until stop is called.
func KeepAlive(msg jetstream.Msg) (stop func()) {
	done := make(chan struct{})
	late := time.AfterFunc(limit.Heartbeat, func() {
		for tick := time.Tick(limit.Heartbeat); ; {
			_ = msg.InProgress() // at worst another instance gets the message too, which is safe
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	})
	return func() { late.Stop(); close(done) }
}

// A result is how one delivery ended, as metrics name it.
type result string

const (
	handled   result = "handled"
	givenUp   result = "given_up"
	postponed result = "postponed"
	failed    result = "failed"
)

func (r *runner) answer(msg jetstream.Msg, res result) {
	telemetry.Messages.WithLabelValues(r.Queue, r.Tenant, string(res)).Inc()
	// An answer that is lost means one more delivery, which is safe.
	if res == handled || res == givenUp {
		_ = msg.Ack()
	} else {
		_ = msg.NakWithDelay(limit.Postponement)
	}
}

func (r *runner) settle(task Task, deliveries uint64) result {
	why := outcome.Stopf(outcome.KeptFailing, "at the %s stage", r.Queue)
	// A message that has come back this often may be what kills the process.
	if task.GiveUp == nil || deliveries <= limit.Deliveries {
		err := r.retry(task.Do)
		later, putOff := errors.AsType[Later](err)
		switch {
		case err == nil:
			return handled
		case r.running.Err() != nil || putOff && (task.GiveUp == nil || deliveries < limit.Deliveries):
			return postponed
		case task.GiveUp == nil:
			return failed
		case putOff:
			why.Reason = outcome.Reason(later)
		default:
			why.Cause += fmt.Sprintf(": %.300s", strings.ToValidUTF8(err.Error(), ""))
		}
	}
	if r.retry(func(ctx context.Context) error { return task.GiveUp(ctx, why) }) != nil {
		return failed
	}
	return givenUp
}

// retry counts the failures of do, and not what goes wrong during a halt, so a halt uses up none.
func (r *runner) retry(do func(context.Context) error) error {
	for failures := 0; ; {
		if err := r.halt.Wait(r.running, r.Tenant); err != nil {
			return err
		}
		err := r.try(do)
		if _, putOff := errors.AsType[Later](err); err == nil || putOff {
			return err
		}
		if errors.Is(err, halt.ErrHalted) || r.halt.Stops(r.Tenant) {
			continue
		}
		if errors.Is(err, ErrWait) {
			r.pause(limit.FirstBackoff)
			continue
		}
		failures++
		r.log.Warn("a handler failed", "failures", failures, "error", err)
		pause := limit.FirstBackoff << (failures - 1)
		if busy, ok := errors.AsType[busyError](err); ok {
			pause = max(pause, busy.RetryAfter())
		}
		if failures == limit.Failures || pause > limit.RetryAfter {
			return err
		}
		r.pause(pause)
	}
}

func (r *runner) try(do func(context.Context) error) (err error) {
	defer func(start time.Time) {
		telemetry.HandlingSeconds.WithLabelValues(r.Queue).Observe(time.Since(start).Seconds())
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic of type %T: %s", cause, debug.Stack()) // its value may quote the ticket
		}
	}(time.Now())
	return do(r.working)
}

func (r *runner) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.running.Done():
	}
}
