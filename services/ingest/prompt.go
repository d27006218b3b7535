package ingest

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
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
