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

// Send queues an outcome in the outbox of the channel by which its ticket came. It does nothing if the tenant has no such channel.
func (s *Set) Send(ctx context.Context, channelName string, intakeSequence uint64, o *pb.Outcome) error {
	ep := s.endpoints[endpointKey{tenant: o.Tenant, channel: channelName}]
	if ep == nil {
		return nil
	}
	// A rejection has the same seq as the ticket's first outcome, so the status is part of the item's id.
	item := ep.newItem(o.TicketId, o.ConversationId, fmt.Sprint(o.Seq, " ", o.Status))
	item.Outcome = o
	return ep.enqueue(ctx, bus.Outbox, item, jetstream.WithMsgID(fmt.Sprint(item.Id, " ", intakeSequence)))
}

// returnToPeople stops Interlock's replies in a ticket's conversation, and then queues an item that tells the ticket system.
// The system is told once for each ticket, reason and halt. haltSequence is 0 if the reason is not a halt.
func (ep *endpoint) returnToPeople(ctx context.Context, ticketID, conversationID string, why outcome.Reason, haltSequence uint64) error {
	if err := ep.conversations.Take(ctx, ep.tenant.Name, conversationID); err != nil {
		return err
	}
	item := ep.newItem(ticketID, conversationID, fmt.Sprint(why, " ", haltSequence))
	item.Reason = string(why)
	if err := ep.audit(ctx, item, event.Returned, why); err != nil {
		return err
	}
	return ep.enqueue(ctx, bus.Returns, item, jetstream.WithMsgID(item.Id))
}

// markWaiting notes that a customer waits for an answer, so that a halt can give them to people wherever their ticket is.
func (ep *endpoint) markWaiting(ctx context.Context, t *pb.Ticket) error {
	return ep.enqueue(ctx, bus.Waiting, ep.newItem(t.Id, t.ConversationId, ""))
}

// clearWaiting removes a ticket's marks once its final outcome has been delivered.
func (ep *endpoint) clearWaiting(ctx context.Context, item *pb.Parcel) error {
	o := item.Outcome
	if !o.GetFinal() || item.ConversationId == "" {
		return nil
	}
	if o.Status == outcome.Rejected && o.Reason == string(outcome.IDReused) { // the first ticket with that id may still wait
		return nil
	}
	if err := ep.lanes.Purge(ctx, jetstream.WithPurgeSubject(ep.subject(bus.Waiting, item))); err != nil {
		return fmt.Errorf("clearing the mark of a waiting customer: %w", err)
	}
	return nil
}

// newItem returns an item about a ticket. what tells it from the ticket's other items, so a repeat gets the same id.
func (ep *endpoint) newItem(ticketID, conversationID, what string) *pb.Parcel {
	return &pb.Parcel{
		Format:         format,
		Tenant:         ep.tenant.Name,
		Channel:        ep.name,
		TicketId:       ticketID,
		ConversationId: conversationID,
		At:             timestamppb.Now(),
		Id:             digest(ep.tenant.Name, ep.name, ticketID, conversationID, what),
	}
}

// subject groups the items that must be done in order: those of one conversation. Marks are cleared by ticket, so they go by ticket.
func (ep *endpoint) subject(lane bus.Lane, item *pb.Parcel) string {
	if lane == bus.Waiting || item.ConversationId == "" {
		return lane.Subject(ep.name, digest("ticket", item.TicketId))
	}
	return lane.Subject(ep.name, digest("conversation", item.ConversationId))
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q", parts))
	return fmt.Sprintf("%x", sum[:16])
}

// enqueue signs an item, and returns once a lane has stored it.
func (ep *endpoint) enqueue(ctx context.Context, lane bus.Lane, item *pb.Parcel, options ...jetstream.PublishOpt) error {
	data, err := ep.host.Signer.Marshal(item)
	if err != nil {
		return err
	}
	if _, err := ep.edge.Publish(ctx, ep.subject(lane, item), data, options...); err != nil {
		return fmt.Errorf("adding to the queue %s: %w", lane.Consumer(ep.name), err)
	}
	return nil
}

// errForeign marks an item that no retry can deliver.
var errForeign = errors.New("the item is not ingest's, or not this channel's")

// verifyItem returns the item in a lane's message, if ingest signed it for this endpoint.
func (ep *endpoint) verifyItem(data []byte) (*pb.Parcel, error) {
	verified, err := seal.Unmarshal[*pb.Parcel](ep.host.Keys, data)
	item := verified.Message()
	if err != nil || item.Tenant != ep.tenant.Name || item.Channel != ep.name {
		return nil, errors.Join(errForeign, err)
	}
	return item, records.CheckFormat(item.Format, format)
}
