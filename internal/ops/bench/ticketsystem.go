package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A tally counts what has reached its end, for one goroutine that waits.
type tally struct {
	count   atomic.Int64
	failure atomic.Pointer[error]
	news    chan struct{}
}

func newTally() *tally { return &tally{news: make(chan struct{}, 1)} }

func (t *tally) add(err error) {
	if err != nil {
		t.failure.CompareAndSwap(nil, &err)
	}
	t.count.Add(1)
	select {
	case t.news <- struct{}{}:
	default:
	}
}

func (t *tally) await(ctx context.Context, n int) error {
	for t.count.Load() < int64(n) && t.failure.Load() == nil {
		select {
		case <-t.news:
		case <-time.After(stall):
			return fmt.Errorf("nothing has arrived for %s", stall)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := t.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// A desk is the tenant's ticket system.
type desk struct {
	bus.Conn
	sent     int
	resolved *tally
}

func openDesk(ctx context.Context, c *settings.Settings) (*desk, error) {
	conn, err := bus.Connect(c.BusOptions(), tenant)
	if err != nil {
		return nil, err
	}
	d := &desk{Conn: conn, resolved: newTally()}
	outcomes, err := conn.OrderedConsumer(ctx, bus.OutcomeStream(tenant), jetstream.OrderedConsumerConfig{})
	if err == nil {
		_, err = outcomes.Consume(d.receive)
	}
	if err != nil {
		conn.Close()
	}
	return d, err
}

// receive says yes to a question, and counts any other outcome. So a request and its yes count as one ticket.
func (d *desk) receive(msg jetstream.Msg) {
	var o struct {
		Status       string `json:"status"`
		Conversation string `json:"conversation_id"`
	}
	err := json.Unmarshal(msg.Data(), &o)
	if o.Status == outcome.NeedsInfo && o.Conversation != "" {
		if _, err = d.PublishAsync(bus.Tickets(tenant), yes(o.Conversation)); err == nil {
			return
		}
	}
	if o.Status != outcome.Resolved {
		err = errors.Join(err, fmt.Errorf("a ticket was not resolved: %s", msg.Data()))
	}
	d.resolved.add(err)
}

func (d *desk) send(ctx context.Context, n int) error {
	first := d.sent
	d.sent += n
	return publishAll(ctx, d.Conn, n, func(i int) *nats.Msg { return &nats.Msg{Subject: bus.Tickets(tenant), Data: ticket(first + i)} })
}

// flood sends tickets as fast as the bus takes them, and returns once all have their outcome.
func (d *desk) flood(ctx context.Context, n int) error {
	if err := d.send(ctx, n); err != nil {
		return err
	}
	return d.resolved.await(ctx, d.sent)
}

func publishAll(ctx context.Context, conn bus.Conn, n int, message func(int) *nats.Msg) error {
	return conn.PublishAll(ctx, func(yield func(*nats.Msg, error) bool) {
		for i := 0; i < n && yield(message(i), nil); i++ {
		}
	})
}
