package ingest

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// hasUnread reports whether the intake holds a message of a conversation that ingest has yet to read, however long the backlog.
// If it can't tell in time, it reports true, and the executor asks again.
func (in *ingest) hasUnread(ctx context.Context, tenant, conversationID string) (bool, error) {
	stream, err := in.intakeStream(ctx, tenant)
	if err != nil {
		return false, err
	}
	queue := in.intakes[tenant]
	queued, complete, err := queue.index.find(ctx, queue, stream.CachedInfo(), conversationID)
	if err != nil || !complete {
		return true, err
	}
	for _, m := range queued {
		_, err := stream.GetMsg(ctx, m.sequence)
		if errors.Is(err, jetstream.ErrMsgNotFound) { // handled since it was indexed
			continue
		}
		if err != nil {
			return false, err
		}
		joined, err := in.hasJoined(ctx, tenant, conversationID, m.ticketID)
		if err != nil || !joined {
			queue.executorWaits.Store(true)
			return true, err
		}
	}
	return false, nil
}
