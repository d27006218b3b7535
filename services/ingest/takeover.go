package ingest

import (
	"context"
	"log/slog"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// take gives a conversation to people, and withdraws its plans that wait for approval. It works during a halt, and is safe to repeat.
func (in *ingest) take(ctx context.Context, tenant, id string) error {
	c, err := in.records.conversation(ctx, tenant, id, func(c conversation) bool {
		c.TakenAt = timestamppb.Now()
		return true
	})
	// Even if the record wasn't stored, withdraw the plans that could be read: that only stops them sooner.
	for _, thread := range c.Threads {
		for _, waiting := range thread.Waiting {
			withdrawal := &pb.Remark{Header: waiting.Header, Ends: string(outcome.WithPerson)}
			if _, err := bus.Ask[*pb.RemarkReceipt](ctx, in.host.Client, bus.Remarks, withdrawal); err != nil {
				slog.Warn("withdrawing an approval; its plan will be stopped when it is decided", "tenant", tenant, "error", err)
			}
		}
	}
	return err
}

// channelConversations implements channel.Conversations, by which the channels read and change who has a conversation.
// Its Delivered method is in prompt.go.
type channelConversations struct{ in *ingest }

// Take also overrides the messages that are still on the intake: one that hands the conversation back is older than this call.
func (cc channelConversations) Take(ctx context.Context, tenant, id string) error {
	stream, err := cc.in.intakeStream(ctx, tenant)
	if err != nil {
		return err
	}
	_, err = cc.in.records.conversation(ctx, tenant, id, func(c conversation) bool {
		c.ReturnedThrough = max(c.ReturnedThrough, stream.CachedInfo().State.LastSeq)
		return true
	})
	if err != nil {
		return err
	}
	return cc.in.take(ctx, tenant, id)
}

func (cc channelConversations) Taken(ctx context.Context, tenant, id string) (bool, error) {
	c, err := cc.in.records.conversation(ctx, tenant, id, nil)
	return c.taken(), err
}

func (cc channelConversations) HasOtherVerified(ctx context.Context, tenant, id, identity string) (bool, error) {
	c, err := cc.in.records.conversation(ctx, tenant, id, nil)
	return c.hasOtherVerified(identity), err
}

func (channelConversations) WithholdReply(o *pb.Outcome) { withholdReply(o, outcome.WithPerson) }
