package ingest

import (
	"bytes"
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/event"
	"github.com/interlock/interlock/internal/intake"
	"github.com/interlock/interlock/internal/mailtext"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/stage"
	"github.com/interlock/interlock/internal/telemetry"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An arrival is one message from a ticket system.
type arrival struct {
	envelope
	ticket     *pb.Ticket
	header     *pb.Header
	receivedAt *timestamppb.Timestamp
}

func (in *ingest) prepare(tenant string) func(jetstream.Msg, *jetstream.MsgMetadata) stage.Task {
	return func(msg jetstream.Msg, meta *jetstream.MsgMetadata) stage.Task {
		protobuf := strings.Contains(strings.ToLower(headerValue(msg, "Content-Type")), "proto")
		ticket, invalid := intake.Parse(msg.Data(), protobuf)
		keys := []string{"ticket " + ticket.Id}
		if ticket.ConversationId != "" {
			keys = append(keys, "conversation "+ticket.ConversationId)
		}
		return stage.Task{Keys: keys, Do: func(ctx context.Context) error {
			// The tenant is the consumer's, so it comes from the publisher's account and never from the body.
			header := &pb.Header{Tenant: tenant, TicketId: ticket.Id, Attempt: 1, Requester: ticket.Requester, Traceparent: headerValue(msg, "traceparent")}
			ctx, span := telemetry.Span(ctx, "ingest", header)
			defer span.End()
			header.Traceparent = telemetry.Traceparent(ctx)
			a := arrival{envelope{meta.Sequence.Stream, protobuf}, ticket, header, timestamppb.New(meta.Timestamp)}
			if invalid != nil {
				return in.reject(ctx, a, invalid)
			}
			return in.receive(ctx, a)
		}}
	}
}

// headerValue ignores case, as those who know HTTP expect and NATS doesn't.
func headerValue(msg jetstream.Msg, name string) string {
	for key, values := range msg.Headers() {
		if strings.EqualFold(key, name) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// reject leaves no record, so the id stays free for a corrected ticket.
func (in *ingest) reject(ctx context.Context, a arrival, why *outcome.Stop) error {
	return in.publish(ctx, a.header, a.envelope, event.Rejected, stamp(why.Outcome(outcome.Rejected), a.header, a.ticket.ConversationId, 1))
}

func (in *ingest) receive(ctx context.Context, a arrival) error {
	digest := intake.Digest(a.ticket)
	record, err := in.records.ticket(ctx, a.header, func(r *pb.TicketRecord) bool {
		if r.Format != 0 {
			return false
		}
		r.Format, r.Digest, r.ConversationId = recordFormat, digest, a.ticket.ConversationId
		r.IntakeSequence, r.Protobuf = a.intake, a.protobuf
		if why, automated := mailtext.Automated(a.ticket.Headers); automated {
			r.Outcome = stamp(outcome.Stopf(outcome.Automated, "%s", why).Outcome(outcome.Ignored), a.header, r.ConversationId, 1)
		}
		return true
	})
	switch first := record.IntakeSequence == a.intake; {
	case err != nil:
		return err
	case !bytes.Equal(record.Digest, digest):
		return in.reject(ctx, a, &outcome.Stop{Reason: outcome.IDReused})
	case first && record.Outcome == nil:
		return in.accept(ctx, a)
	case first && record.Outcome.Status == outcome.Ignored:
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
	position, err := in.records.position(ctx, a.header, t.ConversationId)
	if err != nil {
		return err
	}
	if err := in.host.Record(ctx, a.header, event.Event{
		Kind:     event.Accepted,
		Facts:    event.Facts{"intake": strconv.FormatUint(a.intake, 10), "verified": t.Requester.Verified},
		Personal: event.Personal{"subject": t.Subject, "body": t.Body, "conversation_id": t.ConversationId, "requester": t.Requester},
	}); err != nil {
		return err
	}
	return in.host.Send(ctx, &pb.Accepted{
		Header:         a.header,
		Arrival:        &pb.Arrival{ReceivedAt: a.receivedAt, CreatedAt: cmp.Or(t.CreatedAt, a.receivedAt), Position: position},
		UntrustedInput: &pb.UntrustedInput{Subject: t.Subject, Body: t.Body, Language: t.Language},
	})
}
