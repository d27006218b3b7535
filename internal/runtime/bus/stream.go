package bus

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Messages yields the messages on a subject that a stream holds now, oldest first. It stops after an error.
// It needs no consumer, so it also reads work queues. A stream that was never declared holds nothing.
func (c Conn) Messages(ctx context.Context, stream, subject string) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return c.walk(ctx, stream, subject, false)
}

// CatchUp is like Messages, but goes on to those that arrive while it reads.
func (c Conn) CatchUp(ctx context.Context, stream, subject string) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return c.walk(ctx, stream, subject, true)
}

func (c Conn) walk(ctx context.Context, stream, subject string, catchUp bool) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return func(yield func(*jetstream.RawStreamMsg, error) bool) {
		s, err := c.Stream(ctx, stream)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return
		}
		if err != nil {
			yield(nil, fmt.Errorf("opening %s: %w", stream, err))
			return
		}
		lastAtStart := s.CachedInfo().State.LastSeq
		for next := uint64(1); ; {
			msg, err := s.GetMsg(ctx, next, jetstream.WithGetMsgSubject(subject)) // the first at or after that sequence
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				return
			}
			if err != nil {
				yield(nil, fmt.Errorf("reading from %s: %w", stream, err))
				return
			}
			arrivedSince := msg.Sequence > lastAtStart
			if (arrivedSince && !catchUp) || !yield(msg, nil) {
				return
			}
			next = msg.Sequence + 1
		}
	}
}

// SecureDelete deletes a message and overwrites it on the disk. A message that is gone already is no error.
func (c Conn) SecureDelete(ctx context.Context, stream string, sequence uint64) error {
	s, err := c.Stream(ctx, stream)
	if err != nil {
		return fmt.Errorf("opening %s: %w", stream, err)
	}
	deleteErr := s.SecureDeleteMsg(ctx, sequence)
	if deleteErr == nil {
		return nil
	}
	if _, err := s.GetMsg(ctx, sequence); errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	return fmt.Errorf("deleting message %d of %s: %w", sequence, stream, deleteErr)
}

// PublishAll sends messages in order, several at a time, and returns once all are stored or at the first error.
func (c Conn) PublishAll(ctx context.Context, messages iter.Seq2[*nats.Msg, error]) error {
	const window = 128
	var acks []jetstream.PubAckFuture
	awaitAllBut := func(n int) error {
		for ; len(acks) > n; acks = acks[1:] {
			select {
			case <-acks[0].Ok():
			case err := <-acks[0].Err():
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	}
	for msg, err := range messages {
		if err != nil {
			return err
		}
		ack, err := c.PublishMsgAsync(msg)
		if err != nil {
			return err
		}
		acks = append(acks, ack)
		if err := awaitAllBut(window); err != nil {
			return err
		}
	}
	return awaitAllBut(0)
}
