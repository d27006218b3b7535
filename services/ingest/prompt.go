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

// A prompt is a confirmation as it went out to the customer, and has nothing to do with a language model.
// Only a message that arrives after it, and before it expires, can be a yes.

// prompt returns the prompt of a published outcome, or nil if the outcome asks for no confirmation.
// It takes its time from the bus, whose clock also dates each answer.
func (in *ingest) prompt(ctx context.Context, t *compiled.Tenant, o *pb.Outcome, sequence uint64, channelName string) (*pb.Prompt, error) {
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
	prompt := newPrompt(t, o.Reply, stored.Time)
	prompt.Undelivered = channelName != ""
	return prompt, nil
}

func newPrompt(t *compiled.Tenant, text string, sentAt time.Time) *pb.Prompt {
	return &pb.Prompt{Text: text, SentAt: timestamppb.New(sentAt), ExpiresAt: timestamppb.New(sentAt.Add(t.Conversations.ConfirmWithin))}
}

// Delivered lets the messages that came after a confirmation's delivery began answer it.
func (cc channelConversations) Delivered(ctx context.Context, o *pb.Outcome, began time.Time) error {
	tenant := cc.in.host.Config.Tenants[o.Tenant]
	markDelivered := func(c conversation) bool {
		for _, thread := range c.Threads {
			if thread.Prompt.GetUndelivered() && thread.Latest.GetHeader().GetTicketId() == o.TicketId {
				thread.Prompt = newPrompt(tenant, thread.Prompt.Text, began)
				return true
			}
		}
		return false
	}
	// A channel gets an outcome just before the conversation notes it, and may finish delivering first.
	noted := func(c conversation) bool { return c.place(o.TicketId) < 0 }
	c, err := cc.in.pollConversation(ctx, o.Tenant, o.ConversationId, markDelivered, noted)
	if err != nil {
		return err
	}
	if !noted(c) {
		return errors.New("the conversation has yet to note the confirmation")
	}
	return nil
}

// awaitDelivery returns a thread after giving its channel a moment to report the delivery of its confirmation.
// The customer's answer can reach ingest before that report does.
func (in *ingest) awaitDelivery(ctx context.Context, h *pb.Header, thread *pb.Thread) (*pb.Thread, error) {
	if !thread.Prompt.GetUndelivered() {
		return thread, nil
	}
	identity := h.Requester.Identity()
	delivered := func(c conversation) bool { return !c.thread(identity).Prompt.GetUndelivered() }
	c, err := in.pollConversation(ctx, h.Tenant, h.ConversationId, nil, delivered)
	return c.thread(identity), err
}

// pollConversation repeats recordStore.conversation until done returns true, or for about limit.DeliveryReportWait.
func (in *ingest) pollConversation(ctx context.Context, tenant, id string, change, done func(conversation) bool) (conversation, error) {
	for pause := time.Millisecond; ; pause *= 2 {
		c, err := in.records.conversation(ctx, tenant, id, change)
		if err != nil || done(c) || pause > limit.DeliveryReportWait/2 {
			return c, err
		}
		time.Sleep(pause)
	}
}
