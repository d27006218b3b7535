// Package submit publishes tickets and collects their outcomes, as a ticket system does: it uses only the public
// contract and a tenant's own login.
//
// A ticket's sequence is its position in the tenant's intake stream. The bus returns it on publishing, and the ticket's
// outcome carries it in a header. That pairs the two even when a ticket is too malformed to have an id.
package submit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// window is how many tickets are published ahead of the outcomes. It keeps the stages busy and the intake far from full.
const window = 512

// All publishes JSON tickets, and calls handle with each one's outcome, in the order of the tickets.
// It fails if the next outcome takes longer than the timeout.
func All(ctx context.Context, conn bus.Conn, tenant string, tickets [][]byte, timeout time.Duration, handle func(*pb.Outcome) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	outcomes, err := subscribe(ctx, conn, tenant)
	if err != nil {
		return err
	}
	published := make(chan uint64, window)
	go func() {
		if err := publishAll(ctx, conn, tenant, tickets, published); err != nil {
			cancel(err)
		}
	}()
	ordered := sorter{published: published, outcomes: outcomes, received: map[uint64][]byte{}}
	for range tickets {
		result, err := ordered.next(ctx, timeout)
		if err != nil {
			return err
		}
		if err := handle(result); err != nil {
			return err
		}
	}
	return nil
}

// publishAll publishes the tickets in order, and sends each one's sequence to published.
func publishAll(ctx context.Context, conn bus.Conn, tenant string, tickets [][]byte, published chan<- uint64) error {
	for _, ticket := range tickets {
		sequence, err := publish(ctx, conn, tenant, ticket)
		if err != nil {
			return err
		}
		select {
		case published <- sequence:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// publish retries until the bus has stored the ticket. A duplicate is harmless, since it has the same id.
func publish(ctx context.Context, conn bus.Conn, tenant string, ticket []byte) (sequence uint64, _ error) {
	for {
		attempt, cancel := context.WithTimeout(ctx, limit.BusTimeout)
		ack, err := conn.Publish(attempt, bus.Tickets(tenant), ticket)
		cancel()
		if err == nil {
			return ack.Sequence, nil
		}
		permanent := errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, jetstream.ErrNoStreamResponse)
		if permanent || ctx.Err() != nil {
			return 0, fmt.Errorf("publishing to %s: %w", bus.Tickets(tenant), err)
		}
		time.Sleep(limit.PostponeDelay)
	}
}
