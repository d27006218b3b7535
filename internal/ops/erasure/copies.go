package erasure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// deleteCopies deletes the messages about some tickets that the bus keeps for a while, and that no service can delete:
// dead letters, samples, outcomes, and replies that wait for a channel. The first two are in the services' core account,
// and the others in the tenant's own. The tickets must be sorted.
func deleteCopies(ctx context.Context, core, account bus.Conn, tenant string, tickets []string) error {
	if len(tickets) == 0 {
		return nil
	}
	if err := deleteDeadLetters(ctx, core, tenant, tickets); err != nil {
		return err
	}
	for _, source := range []copySource{
		{conn: core, stream: bus.Samples.Stream(), subject: bus.Samples.Subjects() + tenant + ".>", ticketsOf: ticketsOfSamples},
		{conn: account, stream: bus.OutcomeStream(tenant), subject: ">", ticketsOf: ticketOfOutcome},
		{conn: account, stream: bus.ChannelStream(tenant), subject: bus.Outbox.Subject("*", "*"), ticketsOf: ticketOfDelivery},
	} {
		if err := source.delete(ctx, tickets); err != nil {
			return err
		}
	}
	return nil
}

func deleteDeadLetters(ctx context.Context, core bus.Conn, tenant string, tickets []string) error {
	for letter, err := range core.DeadLetters(ctx, tenant) {
		if err != nil {
			return fmt.Errorf("reading the dead letters: %w", err)
		}
		if !sortedContains(tickets, letter.TicketID) {
			continue
		}
		if err := core.DeleteDeadLetter(ctx, letter); err != nil {
			return fmt.Errorf("deleting a dead letter: %w", err)
		}
	}
	return nil
}

// A copySource is the part of a stream that holds one kind of a tenant's messages.
type copySource struct {
	conn            bus.Conn
	stream, subject string
	// ticketsOf returns the ids of the tickets that a message is about.
	ticketsOf func(*jetstream.RawStreamMsg) []string
}

// delete deletes each message that is about any of the tickets, including one that arrives meanwhile.
func (s copySource) delete(ctx context.Context, tickets []string) error {
	isSelected := func(id string) bool { return sortedContains(tickets, id) }
	for msg, err := range s.conn.CatchUp(ctx, s.stream, s.subject) {
		if err != nil {
			return fmt.Errorf("reading the stream %s: %w", s.stream, err)
		}
		if !slices.ContainsFunc(s.ticketsOf(msg), isSelected) {
			continue
		}
		if err := s.conn.SecureDelete(ctx, s.stream, msg.Sequence); err != nil {
			return fmt.Errorf("deleting from the stream %s: %w", s.stream, err)
		}
	}
	return nil
}

// ticketsOfSamples lists the tickets in one intent's record of samples. The whole record is deleted with any of them, since
// only the extractor could sign a shorter one. New tickets soon bring new samples.
func ticketsOfSamples(msg *jetstream.RawStreamMsg) []string {
	var tickets []string
	for _, request := range records.Unverified(msg.Data, &pb.Samples{}).Requests {
		tickets = append(tickets, request.Header.GetTicketId())
	}
	return tickets
}

func ticketOfOutcome(msg *jetstream.RawStreamMsg) []string {
	unmarshal := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal
	if strings.Contains(msg.Header.Get("Content-Type"), "proto") {
		unmarshal = proto.Unmarshal
	}
	outcome := &pb.Outcome{}
	_ = unmarshal(msg.Data, outcome) // only ingest publishes here, so the message is well formed
	return []string{outcome.TicketId}
}

func ticketOfDelivery(msg *jetstream.RawStreamMsg) []string {
	return []string{seal.Unverified[*pb.Parcel](msg.Data).TicketId}
}
