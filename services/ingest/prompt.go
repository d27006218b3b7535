package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/compiled"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// prompt returns what a published outcome asks a yes to, or nil. It is dated by the bus, whose clock also dates each answer.
func (in *ingest) prompt(ctx context.Context, t *compiled.Tenant, o *pb.Outcome, sequence uint64, channel string) (*pb.Prompt, error) {
	if o.Question.GetConfirmation() == "" || o.ConversationId == "" {
		return nil, nil
	}
	stream, err := in.edges[t.Name].Stream(ctx, bus.OutcomeStream(t.Name))
	if err != nil {
		return nil, fmt.Errorf("dating a confirmation: %w", err)
	}
	stored, err := stream.GetMsg(ctx, sequence)
	if err != nil {
		return nil, fmt.Errorf("dating a confirmation: %w", err)
	}
	return &pb.Prompt{
		Text: o.Reply, SentAt: timestamppb.New(stored.Time), ExpiresAt: timestamppb.New(stored.Time.Add(t.Conversations.ConfirmWithin)),
		Undelivered: channel != "",
	}, nil
}

// Delivered opens the confirmation that an outcome asks, to the messages that came after its delivery began.
func (k custodian) Delivered(ctx context.Context, o *pb.Outcome, began time.Time) error {
	within := k.in.host.Config.Tenants[o.Tenant].Conversations.ConfirmWithin
	open := func(c conversation) bool {
		for _, t := range c.Threads {
			if t.Prompt.GetUndelivered() && t.Latest.GetHeader().GetTicketId() == o.TicketId {
				t.Prompt = &pb.Prompt{Text: t.Prompt.Text, SentAt: timestamppb.New(began), ExpiresAt: timestamppb.New(began.Add(within))}
				return true
			}
		}
		return false
	}
	// A channel gets an outcome just before the conversation notes it, and may be the quicker.
	c, err := k.in.pollConversation(ctx, o.Tenant, o.ConversationId, open, func(c conversation) bool { return c.place(o.TicketId) < 0 })
	if err == nil && c.place(o.TicketId) >= 0 {
		return errors.New("the conversation has yet to note the confirmation")
	}
	return err
}

// awaitDelivery gives a channel a moment to report that it has delivered a thread's confirmation, since the answer may be the quicker.
func (in *ingest) awaitDelivery(ctx context.Context, h *pb.Header, thread *pb.Thread) (*pb.Thread, error) {
	if !thread.Prompt.GetUndelivered() {
		return thread, nil
	}
	identity := h.Requester.Identity()
	c, err := in.pollConversation(ctx, h.Tenant, h.ConversationId, nil, func(c conversation) bool { return !c.thread(identity).Prompt.GetUndelivered() })
	return c.thread(identity), err
}

// pollConversation is records.conversation, repeated for about limit.DeliveryReport until the record is as wanted.
func (in *ingest) pollConversation(ctx context.Context, tenant, id string, change, wanted func(conversation) bool) (conversation, error) {
	for pause := time.Millisecond; ; pause *= 2 {
		c, err := in.records.conversation(ctx, tenant, id, change)
		if err != nil || wanted(c) || pause > limit.DeliveryReport/2 {
			return c, err
		}
		time.Sleep(pause)
	}
}
