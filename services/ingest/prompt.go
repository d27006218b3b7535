package ingest

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// prompt returns what a published outcome asks a yes to, or nil. It is dated by the bus, whose clock also dates each answer.
func (in *ingest) prompt(ctx context.Context, t *config.Tenant, o *pb.Outcome, sequence uint64) (*pb.Prompt, error) {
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
	}, nil
}

// DatePrompt starts the time for a yes afresh or, while a channel can't deliver the question, leaves none.
func (k custodian) DatePrompt(ctx context.Context, o *pb.Outcome, goingOut bool) error {
	now, open := time.Now(), time.Duration(0)
	if goingOut {
		open = k.in.host.Config.Tenants[o.Tenant].Conversations.ConfirmWithin
	}
	redate := func(c conversation) bool {
		for _, t := range c.Threads {
			if t.Prompt != nil && t.Latest.GetHeader().GetTicketId() == o.TicketId {
				t.Prompt.SentAt, t.Prompt.ExpiresAt = timestamppb.New(now), timestamppb.New(now.Add(open))
				return true
			}
		}
		return false
	}
	// A channel gets an outcome just before the conversation notes it, and may fail sooner than that.
	for pause := time.Millisecond; ; pause *= 2 {
		c, err := k.in.records.conversation(ctx, o.Tenant, o.ConversationId, redate)
		if err != nil || c.place(o.TicketId) < 0 || pause > limit.AckWait {
			return err
		}
		time.Sleep(pause)
	}
}
