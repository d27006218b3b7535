package ingest

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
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
	envelope
	ticket     *pb.Ticket
	header     *pb.Header
	receivedAt *timestamppb.Timestamp
	restored   bool
}

func (in *ingest) prepare(tenant string) func(jetstream.Msg, *jetstream.MsgMetadata) stage.Task {
	return func(msg jetstream.Msg, meta *jetstream.MsgMetadata) stage.Task {
		ticket, invalid := parse(msg.Headers(), msg.Data())
		keys, from := []string{"ticket " + ticket.Id}, envelope{meta.Sequence.Stream, isProtobuf(msg.Headers()), msg.Headers().Get(bus.ChannelHeader)}
		if ticket.ConversationId != "" {
			keys = append(keys, "conversation "+ticket.ConversationId)
		}
		in.inboxes[tenant].inHand.Store(from.intake, ticket.ConversationId)
		return stage.Task{Keys: keys, Do: func(ctx context.Context) error {
			defer in.inboxes[tenant].inHand.Delete(from.intake)
			// The tenant is the consumer's, so it comes from the publisher's account and never from the body.
			header := &pb.Header{
				Tenant: tenant, TicketId: ticket.Id, ConversationId: ticket.ConversationId, Attempt: 1,
				Requester: ticket.Requester, Traceparent: headerValue(msg.Headers(), "traceparent"),
			}
			ctx, span := telemetry.Span(ctx, "ingest", header)
			defer span.End()
			header.Traceparent = telemetry.Traceparent(ctx)
			a := arrival{from, ticket, header, timestamppb.New(meta.Timestamp), msg.Headers().Get(bus.RestoredHeader) != ""}
			if invalid != nil {
				return in.reject(ctx, a, invalid)
			}
			if err := in.awaitEarlier(ctx, a); err != nil {
				return err
			}
			return in.receive(ctx, a)
		}}
	}
}

// awaitEarlier puts a message off while another replica has an earlier one of its conversation.
// The wait in hand is short, because if that replica has died, its message may come to this one.
func (in *ingest) awaitEarlier(ctx context.Context, a arrival) error {
	h := a.header
	for pause := 5 * time.Millisecond; h.ConversationId != ""; pause *= 2 {
		if earlier, err := in.inboxes[h.Tenant].holdsEarlier(ctx, h.ConversationId, a.intake, in.knows(h.Tenant, h.ConversationId)); !earlier || err != nil {
			return err
		} else if pause > limit.FirstBackoff {
			return stage.Later(outcome.KeptFailing)
		}
		time.Sleep(pause)
	}
	return nil
}

// reject leaves no record, so the id stays free for a corrected ticket.
func (in *ingest) reject(ctx context.Context, a arrival, why *outcome.Stop) error {
	return in.publish(ctx, a.header, a.envelope, event.Rejected, stamp(why.Outcome(outcome.Rejected), a.header, a.ticket.ConversationId, 1))
}

func (in *ingest) receive(ctx context.Context, a arrival) error {
	digest := intake.Digest(a.ticket)
	record, err := in.records.ticket(ctx, a.header.Tenant, a.ticket.Id, func(r *pb.TicketRecord) (bool, error) {
		if r.Format != 0 {
			return false, nil
		}
		r.Format, r.Digest, r.ConversationId = recordFormat, digest, a.ticket.ConversationId
		r.IntakeSequence, r.Protobuf, r.Channel = a.intake, a.protobuf, a.channel
		if r.Header = a.header; a.restored {
			r.SkippedSeq = unseenOutcomes
		}
		if o := intake.Ignore(a.ticket); o != nil {
			r.Outcome = stamp(o, a.header, r.ConversationId, 1)
		} else {
			r.Message = a.accepted()
		}
		if a.ticket.FromAgent { // first, so that it is done once the record says so
			return true, in.take(ctx, a.header.Tenant, r.ConversationId)
		}
		return true, nil
	})
	switch first := record.IntakeSequence == a.intake; {
	case err != nil:
		return err
	case record.Erased:
		a.header.Requester = nil // or the log would know them again
		return in.reject(ctx, a, &outcome.Stop{Reason: outcome.Erased})
	case !bytes.Equal(record.Digest, digest):
		return in.reject(ctx, a, &outcome.Stop{Reason: outcome.IDReused})
	case first && record.Outcome == nil && record.Attempt != noMoreAttempts:
		return in.accept(ctx, a)
	case first && intake.Ignore(a.ticket) != nil:
		return in.publish(ctx, a.header, a.envelope, event.Outcome, record.Outcome)
	case first:
		return nil // a redelivery: the result that ended the ticket sees to its publishing
	case record.Outcome == nil:
		return stage.Later(outcome.Replayed) // its first copy is still on its way
	default:
		return in.publish(ctx, a.header, a.envelope, event.Repeated, record.Outcome)
	}
}

func (in *ingest) accept(ctx context.Context, a arrival) error {
	t := a.ticket
	if err := in.host.Record(ctx, a.header, event.Event{
		Kind:     event.Accepted,
		Facts:    a.acceptanceFacts(),
		Personal: event.Personal{"subject": t.Subject, "body": mailtext.BodyOf(t).Joined(), "conversation_id": t.ConversationId, "requester": t.Requester},
	}); err != nil {
		return err
	}
	if a.restored {
		return in.handOverRestored(ctx, a.header)
	}
	m := a.accepted()
	return in.enter(ctx, m, func(c conversation) bool { return c.join(m, t.HandBack && a.intake > c.ReturnedThrough) })
}

func (a arrival) accepted() *pb.Accepted {
	t := a.ticket
	return &pb.Accepted{
		Header:         a.header,
		Arrival:        &pb.Arrival{ReceivedAt: a.receivedAt, CreatedAt: cmp.Or(t.CreatedAt, a.receivedAt), Position: 1},
		UntrustedInput: intake.UntrustedInput(t),
	}
}
