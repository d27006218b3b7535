package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
)

const (
	// The relay's queues are numbered. A message passes through 0 to relayHops-1, and auditQueue takes the events.
	relayHops  = 5
	auditQueue = relayHops
	eventBytes = 200
)

func relaySubject(queue int) string { return fmt.Sprint("relay.", queue) }

// measureRelay returns how many tickets a second pass through five work queues that do nothing. Each hop stores one
// audit event and the next message, and then acknowledges. Nothing is batched, signed or even decoded.
func measureRelay(ctx context.Context, conn bus.Conn, tickets int) (float64, error) {
	chain := relay{conn: conn, events: newCounter()}
	for queue := range auditQueue + 1 {
		stop, err := chain.startQueue(ctx, queue)
		if err != nil {
			return 0, err
		}
		defer stop()
	}
	payload := ticket(0)
	start := time.Now()
	if err := publishAll(ctx, conn, relaySubject(0), tickets, func(int) []byte { return payload }); err != nil {
		return 0, err
	}
	if err := chain.events.await(ctx, tickets*relayHops); err != nil {
		return 0, err
	}
	return perSecond(tickets, time.Since(start)), nil
}

type relay struct {
	conn bus.Conn
	// events counts the messages that the audit queue has delivered, and takes the workers' errors.
	events *counter
}

// startQueue creates one queue, with as many workers as a stage has.
func (r relay) startQueue(ctx context.Context, queue int) (stop func(), _ error) {
	stream, err := r.conn.CreateStream(ctx, jetstream.StreamConfig{
		Name:      fmt.Sprint("RELAY_", queue),
		Subjects:  []string{relaySubject(queue)},
		Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return nil, fmt.Errorf("creating a stream: %w", err)
	}
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "relay", AckPolicy: jetstream.AckExplicitPolicy})
	if err != nil {
		return nil, fmt.Errorf("creating a consumer: %w", err)
	}
	// Keep the default buffer, which is large. A small one can empty during a pull and then wait for a heartbeat.
	messages, err := consumer.Messages()
	if err != nil {
		return nil, fmt.Errorf("subscribing to a queue: %w", err)
	}
	for range limit.Workers {
		go r.work(ctx, queue, messages)
	}
	return messages.Stop, nil
}

// work handles a queue's messages until the queue is stopped.
func (r relay) work(ctx context.Context, queue int, messages jetstream.MessagesContext) {
	for {
		msg, err := messages.Next()
		if err != nil {
			return
		}
		if queue == auditQueue {
			r.events.add(nil)
		} else if err := r.forward(ctx, queue, msg.Data()); err != nil {
			r.events.add(err)
			continue
		}
		_ = msg.Ack() // a stage doesn't wait for the server's confirmation either
	}
}

// forward stores an audit event, and then passes the message to the next hop if there is one.
func (r relay) forward(ctx context.Context, hop int, data []byte) error {
	if _, err := r.conn.Publish(ctx, relaySubject(auditQueue), data[:eventBytes]); err != nil {
		return fmt.Errorf("publishing an event: %w", err)
	}
	if hop == relayHops-1 {
		return nil
	}
	if _, err := r.conn.Publish(ctx, relaySubject(hop+1), data); err != nil {
		return fmt.Errorf("publishing to the next hop: %w", err)
	}
	return nil
}
