package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
)

// hasUnread reports whether the intake holds a message of a conversation that ingest has yet to read, however far back.
func (in *ingest) hasUnread(ctx context.Context, tenant, conversation string) (bool, error) {
	stream, err := in.edges[tenant].Stream(ctx, bus.TicketStream(tenant)) // afresh, for its last sequence
	if err != nil {
		return false, err
	}
	b := in.inboxes[tenant]
	queued, complete, err := b.index.find(ctx, stream, b.subject, conversation)
	if err != nil || !complete {
		return true, err
	}
	for _, m := range queued {
		_, err := stream.GetMsg(ctx, m.sequence)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			continue
		} else if err != nil {
			return false, err
		}
		if known, err := in.knows(tenant, conversation)(ctx, m.ticket); !known || err != nil {
			b.awaited.Store(true)
			return true, err
		}
	}
	return false, nil
}

// An intakeIndex lists the messages on an intake by conversation. It fetches each message once,
// so the check before a write doesn't cost the whole backlog each time. The zero value is ready to use.
type intakeIndex struct {
	mu sync.Mutex
	// created tells the stream from an earlier one with the same sequences.
	created time.Time
	// through is the last sequence that was indexed, and pruned the first that the stream held when the index was last pruned.
	through, pruned uint64
	byConversation  map[string][]queuedMessage
}

type queuedMessage struct {
	sequence uint64
	ticket   string
}

// indexingTime is how long one call may index, so that its answer is in time. The next call goes on from there.
const indexingTime = 2 * time.Second

// pruneEvery is how many messages leave the intake between two sweeps of the index.
const pruneEvery = 1024

// find returns a conversation's messages, of which some may have left the intake. They are complete up to the stream's last sequence, or it says so.
func (x *intakeIndex) find(ctx context.Context, stream jetstream.Stream, subject, conversation string) (_ []queuedMessage, complete bool, err error) {
	deadline, info := time.Now().Add(indexingTime), stream.CachedInfo()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.prune(info)
	for x.through < info.State.LastSeq {
		if time.Now().After(deadline) {
			return nil, false, nil
		}
		msg, err := stream.GetMsg(ctx, x.through+1, jetstream.WithGetMsgSubject(subject)) // the first from there on
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			x.through = info.State.LastSeq
			break
		} else if err != nil {
			return nil, false, err
		}
		x.through = msg.Sequence
		if ticket, invalid := parse(msg.Header, msg.Data); invalid == nil && ticket.ConversationId != "" {
			x.byConversation[ticket.ConversationId] = append(x.byConversation[ticket.ConversationId], queuedMessage{msg.Sequence, ticket.Id})
		}
	}
	return slices.Clone(x.byConversation[conversation]), true, nil
}

// prune forgets the messages that have left the intake.
func (x *intakeIndex) prune(info *jetstream.StreamInfo) {
	if !info.Created.Equal(x.created) {
		x.created, x.through, x.pruned, x.byConversation = info.Created, 0, 0, map[string][]queuedMessage{}
	}
	first := info.State.FirstSeq
	if first < x.pruned+pruneEvery {
		return
	}
	x.pruned = first
	maps.DeleteFunc(x.byConversation, func(_ string, queued []queuedMessage) bool { return queued[len(queued)-1].sequence < first })
	for conversation, queued := range x.byConversation {
		x.byConversation[conversation] = slices.DeleteFunc(queued, func(m queuedMessage) bool { return m.sequence < first })
	}
}
