package bench

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A ticketSystem stands in for the tenant's ticket system: it publishes tickets and counts their outcomes.
type ticketSystem struct {
	bus.Conn
	sent     int
	resolved *counter
}

func connectTicketSystem(ctx context.Context, config *settings.Settings) (*ticketSystem, error) {
	conn, err := bus.Connect(config.BusOptions(), tenant)
	if err != nil {
		return nil, err
	}
	system := &ticketSystem{Conn: conn, resolved: newCounter()}
	if err := system.subscribe(ctx); err != nil {
		conn.Close()
		return nil, fmt.Errorf("subscribing to outcomes: %w", err)
	}
	return system, nil
}

func (s *ticketSystem) subscribe(ctx context.Context) error {
	consumer, err := s.OrderedConsumer(ctx, bus.OutcomeStream(tenant), jetstream.OrderedConsumerConfig{})
	if err != nil {
		return err
	}
	_, err = consumer.Consume(s.receive)
	return err
}

// receive answers a request for confirmation with a yes, and counts any other outcome.
// So a cancellation and its confirmation count as one ticket.
func (s *ticketSystem) receive(msg jetstream.Msg) {
	var result struct {
		Status       string `json:"status"`
		Conversation string `json:"conversation_id"`
	}
	if err := json.Unmarshal(msg.Data(), &result); err != nil {
		s.resolved.add(fmt.Errorf("decoding an outcome: %w", err))
		return
	}
	switch {
	case result.Status == outcome.Resolved:
		s.resolved.add(nil)
	case result.Status == outcome.NeedsInfo && result.Conversation != "":
		if _, err := s.PublishAsync(bus.Tickets(tenant), confirmation(result.Conversation)); err != nil {
			s.resolved.add(fmt.Errorf("publishing a confirmation: %w", err))
		}
	default:
		s.resolved.add(fmt.Errorf("a ticket was not resolved: %s", msg.Data()))
	}
}

// send publishes the next tickets as fast as the bus accepts them.
func (s *ticketSystem) send(ctx context.Context, count int) error {
	first := s.sent
	s.sent += count
	return publishAll(ctx, s.Conn, bus.Tickets(tenant), count, func(i int) []byte { return ticket(first + i) })
}

// sendAndWait is send, but returns only once every ticket so far has its outcome.
func (s *ticketSystem) sendAndWait(ctx context.Context, count int) error {
	if err := s.send(ctx, count); err != nil {
		return err
	}
	return s.resolved.await(ctx, s.sent)
}

// publishAll publishes payload(0) to payload(count-1).
func publishAll(ctx context.Context, conn bus.Conn, subject string, count int, payload func(int) []byte) error {
	messages := func(yield func(*nats.Msg, error) bool) {
		for i := range count {
			if !yield(&nats.Msg{Subject: subject, Data: payload(i)}, nil) {
				return
			}
		}
	}
	if err := conn.PublishAll(ctx, messages); err != nil {
		return fmt.Errorf("publishing to %s: %w", subject, err)
	}
	return nil
}
