package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
)

const (
	hops       = 5
	eventBytes = 200
)

func relaySubject(hop int) string { return fmt.Sprint("relay.", hop) }

// relay returns how many tickets a second pass five work queues that do nothing. Each hop stores one
// audit event and the next message, and then acknowledges. Nothing is batched, signed or even decoded.
func relay(ctx context.Context, conn bus.Conn, n int) (perSecond float64, err error) {
	const audit = hops
	ended := newTally()
	for hop := range hops + 1 {
		stop, err := work(ctx, conn, hop, func(msg jetstream.Msg) (err error) {
			if hop == audit {
				ended.add(nil)
				return nil
			}
			if _, err = conn.Publish(ctx, relaySubject(audit), msg.Data()[:eventBytes]); err == nil && hop+1 < hops {
				_, err = conn.Publish(ctx, relaySubject(hop+1), msg.Data())
			}
			if err != nil {
				ended.add(err)
			}
			return err
		})
		if err != nil {
			return 0, err
		}
		defer stop()
	}
	data := ticket(0)
	return rate(n, func() error {
		return errors.Join(publishAll(ctx, conn, n, func(int) *nats.Msg { return &nats.Msg{Subject: relaySubject(0), Data: data} }), ended.await(ctx, n*hops))
	})
}

// work makes one queue, with as many workers as a stage has.
func work(ctx context.Context, conn bus.Conn, hop int, handle func(jetstream.Msg) error) (stop func(), err error) {
	stream, err := conn.CreateStream(ctx, jetstream.StreamConfig{
		Name: fmt.Sprint("RELAY_", hop), Subjects: []string{relaySubject(hop)}, Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return nil, err
	}
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "relay", AckPolicy: jetstream.AckExplicitPolicy})
	if err != nil {
		return nil, err
	}
	// The default buffer is large. A small one can run dry during a pull and then wait for a heartbeat.
	messages, err := consumer.Messages()
	if err != nil {
		return nil, err
	}
	for range limit.Workers {
		go func() {
			for msg, err := messages.Next(); err == nil; msg, err = messages.Next() {
				if handle(msg) == nil {
					_ = msg.Ack() // as in a stage, it isn't awaited
				}
			}
		}()
	}
	return messages.Stop, nil
}
