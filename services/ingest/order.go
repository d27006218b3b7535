package ingest

import (
	"context"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// awaitEarlier postpones a message while another replica has an earlier one of the same conversation.
// It waits only briefly before it gives the message back, because if that replica has died, the earlier message may come to this one.
func (in *ingest) awaitEarlier(ctx context.Context, a arrival) error {
	h := a.header
	if h.ConversationId == "" {
		return nil
	}
	for pause := 5 * time.Millisecond; ; pause *= 2 {
		earlier, err := in.hasEarlier(ctx, h.Tenant, h.ConversationId, a.origin.sequence)
		if err != nil || !earlier {
			return err
		}
		if pause > limit.FirstBackoff {
			return stage.Later(outcome.KeptFailing)
		}
		time.Sleep(pause)
	}
}

// hasEarlier reports whether the intake holds, before a sequence, a message of a conversation that must be handled first.
func (in *ingest) hasEarlier(ctx context.Context, tenant, conversationID string, before uint64) (bool, error) {
	queue := in.intakes[tenant]
	for sequence := uint64(1); sequence < before; sequence++ {
		if other, ok := queue.inProgress.Load(sequence); ok && other != conversationID {
			continue
		}
		msg, err := queue.firstFrom(ctx, sequence)
		if err != nil {
			return false, err
		}
		if msg == nil || msg.Sequence >= before {
			break
		}
		sequence = msg.Sequence
		ticket, invalid := parseTicket(msg.Header, msg.Data)
		if invalid != nil || ticket.ConversationId != conversationID {
			continue
		}
		joined, err := in.hasJoined(ctx, tenant, conversationID, ticket.Id)
		if err != nil || !joined {
			return true, err
		}
	}
	return false, nil
}

// hasJoined reports whether a conversation has a ticket already. Nothing need wait for such a ticket's message on the
// intake: it is a repeat, or lacks only its acknowledgement.
func (in *ingest) hasJoined(ctx context.Context, tenant, conversationID, ticketID string) (bool, error) {
	c, err := in.records.conversation(ctx, tenant, conversationID, nil)
	return c.hasJoined(ticketID), err
}
