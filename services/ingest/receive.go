package ingest

import (
	"bytes"
	"cmp"
	"context"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An arrival is one message from a ticket system.
type arrival struct {
	origin     origin
	ticket     *pb.Ticket
	header     *pb.Header
	receivedAt *timestamppb.Timestamp
	// restored is set if the message was on the intake in a backup, and so may have been acted on since.
	restored bool
}

// prepare returns the function that turns a message on a tenant's intake into a task for the stage runner.
// The runner doesn't run two tasks with the same key at once.
func (in *ingest) prepare(tenant string) func(jetstream.Msg, *jetstream.MsgMetadata) stage.Task {
	queue := in.intakes[tenant]
	return func(msg jetstream.Msg, meta *jetstream.MsgMetadata) stage.Task {
		ticket, invalid := parseTicket(msg.Headers(), msg.Data())
		keys := []string{"ticket " + ticket.Id}
		if ticket.ConversationId != "" {
			keys = append(keys, "conversation "+ticket.ConversationId)
		}
		queue.inProgress.Store(meta.Sequence.Stream, ticket.ConversationId)
		return stage.Task{Keys: keys, Do: func(ctx context.Context) error {
			defer queue.inProgress.Delete(meta.Sequence.Stream)
			return in.handleArrival(ctx, newArrival(tenant, ticket, msg.Headers(), meta), invalid)
		}}
	}
}

// newArrival is given the tenant of the intake. So a ticket's tenant comes from the publisher's account, and never from the message.
func newArrival(tenant string, ticket *pb.Ticket, header nats.Header, meta *jetstream.MsgMetadata) arrival {
	return arrival{
		origin: origin{sequence: meta.Sequence.Stream, protobuf: isProtobuf(header), channel: header.Get(bus.ChannelHeader)},
		ticket: ticket,
		header: &pb.Header{
			Tenant:         tenant,
			TicketId:       ticket.Id,
			ConversationId: ticket.ConversationId,
			Attempt:        1,
			Requester:      ticket.Requester,
			Traceparent:    headerValue(header, "traceparent"),
		},
		receivedAt: timestamppb.New(meta.Timestamp),
		restored:   header.Get(bus.RestoredHeader) != "",
	}
}

func (in *ingest) handleArrival(ctx context.Context, a arrival, invalid *outcome.Stop) error {
	ctx, span := telemetry.Span(ctx, "ingest", a.header)
	defer span.End()
	a.header.Traceparent = telemetry.Traceparent(ctx)
	if invalid != nil {
		return in.reject(ctx, a, invalid)
	}
	if err := in.awaitEarlier(ctx, a); err != nil {
		return err
	}
	return in.receive(ctx, a)
}

// reject leaves no record, so the id stays free for a corrected ticket.
func (in *ingest) reject(ctx context.Context, a arrival, why *outcome.Stop) error {
	rejection := stamp(why.Outcome(outcome.Rejected), a.header, a.ticket.ConversationId, 1)
	return in.publish(ctx, a.header, a.origin, event.Rejected, rejection)
}

// receive handles a valid ticket by what its record shows it to be: new, a redelivery, a repeat or a reused id.
func (in *ingest) receive(ctx context.Context, a arrival) error {
	digest := intake.Digest(a.ticket)
	record, err := in.recordIfNew(ctx, a, digest)
	if err != nil {
		return err
	}
	firstCopy := record.IntakeSequence == a.origin.sequence // this message made the record, now or in an earlier delivery
	switch {
	case record.Erased:
		a.header.Requester = nil // Drop the requester, so that an erased customer isn't stored again.
		return in.reject(ctx, a, &outcome.Stop{Reason: outcome.Erased})
	case !bytes.Equal(record.Digest, digest):
		return in.reject(ctx, a, &outcome.Stop{Reason: outcome.IDReused})
	case firstCopy && record.Outcome == nil && record.Attempt != noMoreAttempts:
		return in.accept(ctx, a)
	case firstCopy && intake.Ignore(a.ticket) != nil:
		return in.publish(ctx, a.header, a.origin, event.Outcome, record.Outcome)
	case firstCopy:
		return nil // a redelivery of a ticket that has ended: handleResult publishes its outcome
	case record.Outcome == nil:
		return stage.Later(outcome.Replayed) // a repeat whose first copy is still in the pipeline
	default:
		return in.publish(ctx, a.header, a.origin, event.Repeated, record.Outcome)
	}
}

// recordIfNew returns the record of a ticket's id, which it makes if there is none.
func (in *ingest) recordIfNew(ctx context.Context, a arrival, digest []byte) (*pb.TicketRecord, error) {
	return in.records.ticket(ctx, a.header.Tenant, a.ticket.Id, func(r *pb.TicketRecord) (bool, error) {
		if exists(r) {
			return false, nil
		}
		r.Format = recordFormat
		r.Digest = digest
		r.ConversationId = a.ticket.ConversationId
		r.Header = a.header
		a.origin.storeIn(r)
		if a.restored {
			r.SkippedSeq = unseenOutcomes
		}
		if ignored := intake.Ignore(a.ticket); ignored != nil {
			r.Outcome = stamp(ignored, a.header, r.ConversationId, 1)
		} else {
			r.Message = a.accepted()
		}
		if a.ticket.FromAgent { // Take the conversation before the record is stored, since a redelivery skips this function's work.
			return true, in.take(ctx, a.header.Tenant, r.ConversationId)
		}
		return true, nil
	})
}

// accept logs a new ticket, and sends it to the extractor or puts it in its conversation's line.
func (in *ingest) accept(ctx context.Context, a arrival) error {
	if err := in.host.Record(ctx, a.header, a.acceptedEvent()); err != nil {
		return err
	}
	if a.restored {
		return in.handOverRestored(ctx, a.header)
	}
	m := a.accepted()
	return in.sendOrQueue(ctx, m, func(c conversation) bool {
		handBack := a.ticket.HandBack && a.origin.sequence > c.ReturnedThrough
		return c.join(m, handBack)
	})
}

// accepted returns the message for the extractor.
func (a arrival) accepted() *pb.Accepted {
	return &pb.Accepted{
		Header:         a.header,
		Arrival:        &pb.Arrival{ReceivedAt: a.receivedAt, CreatedAt: cmp.Or(a.ticket.CreatedAt, a.receivedAt), Position: 1},
		UntrustedInput: intake.UntrustedInput(a.ticket),
	}
}

// acceptedEvent holds enough to rebuild the ticket's record if that is lost: history.add reads it back.
func (a arrival) acceptedEvent() event.Event {
	t := a.ticket
	facts := a.origin.facts()
	facts["verified"] = t.Requester.Verified
	return event.Event{
		Kind:  event.Accepted,
		Facts: facts,
		Personal: event.Personal{
			"subject":         t.Subject,
			"body":            mailtext.BodyOf(t).Joined(),
			"conversation_id": t.ConversationId,
			"requester":       t.Requester,
		},
	}
}
