package bus

import (
	"context"
	"errors"
	"iter"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Messages yields the messages on a subject that a stream holds now, oldest first. An error is the last.
// It needs no consumer, so it also reads work queues. A stream that was never declared holds nothing.
func (c Conn) Messages(ctx context.Context, stream, subject string) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return c.walk(ctx, stream, subject, false)
}

// CatchUp is Held that goes on to what arrives meanwhile.
func (c Conn) CatchUp(ctx context.Context, stream, subject string) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return c.walk(ctx, stream, subject, true)
}

func (c Conn) walk(ctx context.Context, stream, subject string, catchUp bool) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return func(yield func(*jetstream.RawStreamMsg, error) bool) {
		s, err := c.Stream(ctx, stream)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return
		}
		for msg := (&jetstream.RawStreamMsg{}); err == nil; {
			msg, err = s.GetMsg(ctx, msg.Sequence+1, jetstream.WithGetMsgSubject(subject)) // the first from there on
			if err == nil && (!catchUp && msg.Sequence > s.CachedInfo().State.LastSeq || !yield(msg, nil)) {
				return
			}
		}
		if !errors.Is(err, jetstream.ErrMsgNotFound) {
			yield(nil, err)
		}
	}
}

// SecureDelete deletes a message and overwrites it on the disk. One that is gone already is no error.
func (c Conn) SecureDelete(ctx context.Context, stream string, sequence uint64) error {
	s, err := c.Stream(ctx, stream)
	if err != nil {
		return err
	}
	if err = s.SecureDeleteMsg(ctx, sequence); err != nil {
		if _, reading := s.GetMsg(ctx, sequence); errors.Is(reading, jetstream.ErrMsgNotFound) {
			return nil
		}
	}
	return err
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
