package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
)

// An intakeQueue is this replica's view of a tenant's intake, where a message stays until some replica has handled it.
// By looking at what is still there, replicas keep a conversation in order without talking to each other.
type intakeQueue struct {
	stream  jetstream.Stream
	subject string
	// inProgress maps the sequence of each message that this replica is handling to its conversation id. It saves fetching those.
	inProgress sync.Map
	// executorWaits is set when an executor can't write until ingest has read more of the intake.
	executorWaits atomic.Bool
	index         intakeIndex
}

// intakeStream asks the bus for a tenant's intake, so that the stream's cached info is current.
func (in *ingest) intakeStream(ctx context.Context, tenant string) (jetstream.Stream, error) {
	stream, err := in.edges[tenant].Stream(ctx, bus.TicketStream(tenant))
	if err != nil {
		return nil, fmt.Errorf("opening %s's intake: %w", tenant, err)
	}
	return stream, nil
}

// firstFrom returns the first message on the intake at or after a sequence, or nil if there is none.
func (q *intakeQueue) firstFrom(ctx context.Context, sequence uint64) (*jetstream.RawStreamMsg, error) {
	msg, err := q.stream.GetMsg(ctx, sequence, jetstream.WithGetMsgSubject(q.subject))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading ahead in the intake: %w", err)
	}
	return msg, nil
}
