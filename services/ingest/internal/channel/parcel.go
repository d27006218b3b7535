package channel

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Send returns once an outcome waits in the outbox of the channel by which its ticket came, if the tenant has that.
func (hub *Hub) Send(ctx context.Context, channel string, intake uint64, o *pb.Outcome) error {
	l := hub.links[address{o.Tenant, channel}]
	if l == nil {
		return nil
	}
	// A rejection has the seq of the ticket's first outcome, so the status is part of the id.
	p := l.parcel(o.TicketId, o.ConversationId, fmt.Sprint(o.Seq, " ", o.Status))
	p.Outcome = o
	return l.post(ctx, bus.Outbox, p, jetstream.WithMsgID(fmt.Sprint(p.Id, " ", intake)))
}

// returnToPeople silences Interlock in a ticket's conversation, and then has the ticket system told. It tells it once for each occasion.
func (l *link) returnToPeople(ctx context.Context, ticket, conversation string, why outcome.Reason, occasion uint64) error {
	if err := l.conversations.Take(ctx, l.tenant.Name, conversation); err != nil {
		return err
	}
	p := l.parcel(ticket, conversation, fmt.Sprint(why, " ", occasion))
	p.Reason = string(why)
	if err := l.record(ctx, p, event.Returned, why); err != nil {
		return err
	}
	return l.post(ctx, bus.Returns, p, jetstream.WithMsgID(p.Id))
}

// markWaiting notes that a customer waits, so that a halt can find them wherever their ticket is.
func (l *link) markWaiting(ctx context.Context, t *pb.Ticket) error {
	return l.post(ctx, bus.Waiting, l.parcel(t.Id, t.ConversationId, ""))
}

// clearWaiting follows the delivery of an outcome. A reused id says nothing of the ticket that has it.
func (l *link) clearWaiting(ctx context.Context, p *pb.Parcel) error {
	o := p.Outcome
	if !o.GetFinal() || p.ConversationId == "" || o.Status == outcome.Rejected && o.Reason == string(outcome.IDReused) {
		return nil
	}
	return l.parcels.Purge(ctx, jetstream.WithPurgeSubject(l.subject(bus.Waiting, p)))
}

func (l *link) parcel(ticket, conversation, what string) *pb.Parcel {
	return &pb.Parcel{
		Format: format, Tenant: l.tenant.Name, Channel: l.name, TicketId: ticket, ConversationId: conversation,
		At: timestamppb.Now(), Id: digest(l.tenant.Name, l.name, ticket, conversation, what),
	}
}

func (l *link) subject(lane bus.Lane, p *pb.Parcel) string {
	if lane == bus.Waiting || p.ConversationId == "" {
		return lane.Subject(l.name, digest("ticket", p.TicketId))
	}
	return lane.Subject(l.name, digest("conversation", p.ConversationId))
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q", parts))
	return fmt.Sprintf("%x", sum[:16])
}

func (l *link) post(ctx context.Context, lane bus.Lane, p *pb.Parcel, options ...jetstream.PublishOpt) error {
	data, err := l.host.Signer.Marshal(p)
	if err == nil {
		_, err = l.edge.Publish(ctx, l.subject(lane, p), data, options...)
	}
	return err
}

var errForeign = errors.New("the parcel is not ingest's, or not this channel's")

func (l *link) unwrap(data []byte) (*pb.Parcel, error) {
	verified, err := seal.Unmarshal[*pb.Parcel](l.host.Keys, data)
	p := verified.Message()
	if err != nil || p.Tenant != l.tenant.Name || p.Channel != l.name {
		return nil, errors.Join(errForeign, err)
	}
	return p, records.CheckFormat(p.Format, format)
}

func (l *link) record(ctx context.Context, p *pb.Parcel, kind event.Kind, why outcome.Reason) error {
	return l.host.Record(ctx, &pb.Header{Tenant: l.tenant.Name, TicketId: p.GetTicketId()}, event.Event{
		Kind: kind, Reason: why, Incident: kind == event.Undelivered, Facts: event.Facts{"channel": l.name, "parcel": p.GetId()},
	})
}
