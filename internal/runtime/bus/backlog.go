package bus

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Backlog returns how many messages a queue's stream holds.
func (c Conn) Backlog(ctx context.Context, stream string) (uint64, error) {
	s, err := c.Stream(ctx, stream)
	if err != nil {
		return 0, fmt.Errorf("opening %s: %w", stream, err)
	}
	return s.CachedInfo().State.Msgs, nil
}

// Lag returns how many of a consumer's messages wait or are being worked on.
func Lag(info *jetstream.ConsumerInfo) uint64 { return info.NumPending + uint64(info.NumAckPending) }

// Lag returns the lag of a tenant's consumer on a queue.
func (c Conn) Lag(ctx context.Context, q Queue, tenant string) (uint64, error) {
	consumer, err := c.Consumer(ctx, q.Stream(), tenant)
	if err != nil {
		return 0, fmt.Errorf("opening %s's %s queue: %w", tenant, q, err)
	}
	return Lag(consumer.CachedInfo()), nil
}

// Await waits for each queue in turn, and then for the audit log, to finish the messages that it holds when its turn comes.
func (c Conn) Await(ctx context.Context, queues ...Queue) error {
	var streams []string
	for _, q := range queues {
		streams = append(streams, q.Stream())
	}
	for _, name := range append(streams, Audit.Stream(), HaltStream) {
		if err := c.awaitStream(ctx, name); err != nil {
			return fmt.Errorf("waiting for %s: %w", name, err)
		}
	}
	return nil
}

func (c Conn) awaitStream(ctx context.Context, name string) error {
	s, err := c.Stream(ctx, name)
	if err != nil {
		return err
	}
	last := s.CachedInfo().State.LastSeq
	for {
		done, err := acknowledgedUpTo(ctx, s, last)
		if err != nil || done {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func acknowledgedUpTo(ctx context.Context, s jetstream.Stream, last uint64) (bool, error) {
	consumers := s.ListConsumers(ctx)
	done := true
	for info := range consumers.Info() {
		done = done && (info.AckFloor.Stream >= last || Lag(info) == 0)
	}
	return done, cmp.Or(consumers.Err(), ctx.Err())
}
