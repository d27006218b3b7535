// Package stage is the one way in which a service takes work from the bus.
//
// It has two levels. Run is the runner: it pulls messages, waits out a halt, retries and acknowledges.
// A Stage builds on it: it verifies each message, traces it, audits it and publishes the next one,
// so that most services are a single typed handler.
package stage

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A Source is one tenant's consumer, and what to do with its messages.
type Source struct {
	Queue, Tenant string
	Consumer      jetstream.Consumer
	// Pace, if set, is called before each pull of that many messages. It may delay the pull, at most until ctx ends.
	Pace func(ctx context.Context, messages int)
	// Prepare is called in the order of delivery, and must not block.
	Prepare func(jetstream.Msg, *jetstream.MsgMetadata) Task
}

// A Task is the work that one message asks for. The message is acknowledged once Do or GiveUp returns nil.
type Task struct {
	// Keys order the tasks of one instance: a task waits for the earlier ones that share a key with it.
	Keys []string
	// Do must be safe to repeat.
	Do func(context.Context) error
	// GiveUp ends the ticket when Do keeps failing. Without it, the message is redelivered until Do succeeds.
	GiveUp func(context.Context, *outcome.Stop) error
}

// Run works on the sources until ctx ends. It then gives the tasks in progress limit.Grace to finish.
func Run(ctx context.Context, instance *service.Instance, sources ...Source) {
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	context.AfterFunc(ctx, func() { time.AfterFunc(limit.Grace, abandon) })
	var runners sync.WaitGroup
	for _, source := range sources {
		r := &runner{
			Source: source, halt: instance.Halt, workers: instance.Workers, running: ctx, working: working,
			log: slog.With("queue", source.Queue, "tenant", source.Tenant),
		}
		stopReporting := instance.ReportLag(source.Queue, source.Tenant, source.Consumer)
		defer stopReporting()
		runners.Go(r.pull)
	}
	instance.Ready()
	runners.Wait()
}

// haltWatch is what a runner needs of a halt.Watch.
type haltWatch interface {
	Wait(ctx context.Context, tenant string) error
	Stops(tenant string) bool
}

// A runner works on one Source.
type runner struct {
	Source
	halt    haltWatch
	workers int
	log     *slog.Logger
	// No attempt starts after running has ended. Attempts in progress are cancelled when working ends.
	running, working context.Context
	order            order
}

// batchDelay is how long a busy instance waits for more workers to come free, since a pull costs as much as a message.
const batchDelay = 2 * time.Millisecond

// pull asks for no more messages than it has free workers, so that the rest stay available to other instances.
func (r *runner) pull() {
	workers := newPool(r.workers)
	defer workers.close()
	for r.halt.Wait(r.running, r.Tenant) == nil {
		workers.awaitFree()
		if workers.mostlyBusy() {
			r.pause(batchDelay)
		}
		if r.Pace != nil {
			r.Pace(r.running, workers.free())
		}
		if err := r.fetch(workers); err != nil && r.running.Err() == nil {
			r.log.Warn("pulling", "error", err)
			r.pause(limit.PostponeDelay)
		}
	}
}

// fetch starts a task for each message of one pull.
func (r *runner) fetch(workers *pool) error {
	// The wait is short and is never cancelled, because a message sent to a closed request is stuck for its AckWait.
	batch, err := r.Consumer.Fetch(workers.free(), jetstream.FetchMaxWait(500*time.Millisecond))
	if err != nil {
		return err
	}
	for msg := range batch.Messages() {
		meta, err := msg.Metadata()
		if err != nil {
			continue
		}
		task := r.Prepare(msg, meta)
		awaitTurn, leave := r.order.join(task.Keys)
		workers.start(func() {
			defer leave()
			stopKeepAlive := KeepAlive(msg)
			awaitTurn()
			result := r.runTask(task, meta.NumDelivered)
			stopKeepAlive()
			r.acknowledge(msg, result)
		})
	}
	return batch.Error()
}

// acknowledge ignores errors, because a lost acknowledgement only means one more delivery.
func (r *runner) acknowledge(msg jetstream.Msg, res result) {
	telemetry.Messages.WithLabelValues(r.Queue, r.Tenant, string(res)).Inc()
	if res == handled || res == givenUp {
		_ = msg.Ack()
	} else {
		_ = msg.NakWithDelay(limit.PostponeDelay)
	}
}

// pause sleeps, unless the instance is stopping.
func (r *runner) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.running.Done():
	}
}
