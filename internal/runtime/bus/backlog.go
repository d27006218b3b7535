package bus

import (
	"cmp"
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Backlog returns how many messages a queue's stream holds.
func (c Conn) Backlog(ctx context.Context, stream string) (uint64, error) {
	s, err := c.Stream(ctx, stream)
	if err != nil {
		return 0, err
	}
	return s.CachedInfo().State.Msgs, nil
}

// Lag returns how many of a consumer's messages wait or are in hand.
func Lag(info *jetstream.ConsumerInfo) uint64 { return info.NumPending + uint64(info.NumAckPending) }

// Lag returns that of a tenant's consumer on a queue.
func (c Conn) Lag(ctx context.Context, q Queue, tenant string) (uint64, error) {
	consumer, err := c.Consumer(ctx, q.Stream(), tenant)
	if err != nil {
		return 0, err
	}
	return Lag(consumer.CachedInfo()), nil
}

// Await returns once each queue in turn, and then the audit log, has dealt with what it held when its turn came.
func (c Conn) Await(ctx context.Context, queues ...Queue) error {
	var streams []string
	for _, q := range queues {
		streams = append(streams, q.Stream())
	}
	for _, name := range append(streams, Audit.Stream(), HaltStream) {
		s, err := c.Stream(ctx, name)
		if err != nil {
			return err
		}
		for last := s.CachedInfo().State.LastSeq; ; time.Sleep(20 * time.Millisecond) {
			if taken, err := takenUpTo(ctx, s, last); err != nil {
				return err
			} else if taken {
				break
			}
		}
	}
	return nil
}

func takenUpTo(ctx context.Context, s jetstream.Stream, last uint64) (bool, error) {
	consumers := s.ListConsumers(ctx)
	taken := true
	for info := range consumers.Info() {
		taken = taken && (info.AckFloor.Stream >= last || Lag(info) == 0)
	}
	return taken, cmp.Or(consumers.Err(), ctx.Err())
}
