package ingest

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// indexingTime is how long one call may index, so that its answer is in time. The next call goes on from there.
	indexingTime = 2 * time.Second
	// pruneEvery is how many messages leave the intake between two prunings of the index.
	pruneEvery = 1024
)

// An intakeIndex lists the messages on an intake by conversation. It fetches each message once,
// so the check before a write doesn't cost the whole backlog each time. The zero value is ready to use.
type intakeIndex struct {
	mu sync.Mutex
	// created is when the stream was made. It tells the stream from an earlier one with the same sequences.
	created time.Time
	// through is the last sequence that was indexed.
	through uint64
	// prunedAt is the first sequence that the stream held when the index was last pruned.
	prunedAt       uint64
	byConversation map[string][]queuedMessage
}

type queuedMessage struct {
	sequence uint64
	ticketID string
}

// find returns a conversation's messages up to the last sequence in info. Some may have left the intake since.
// If it runs out of time before that sequence, complete is false.
func (x *intakeIndex) find(
	ctx context.Context, queue *intakeQueue, info *jetstream.StreamInfo, conversationID string,
) (queued []queuedMessage, complete bool, err error) {
	deadline := time.Now().Add(indexingTime)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.prune(info)
	for x.through < info.State.LastSeq {
		if time.Now().After(deadline) {
			return nil, false, nil
		}
		msg, err := queue.firstFrom(ctx, x.through+1)
		if err != nil {
			return nil, false, err
		}
		if msg == nil {
			x.through = info.State.LastSeq
			break
		}
		x.add(msg)
		x.through = msg.Sequence // only now, so that a panic in add fails every claim and hides no message from one
	}
	return slices.Clone(x.byConversation[conversationID]), true, nil
}

func (x *intakeIndex) add(msg *jetstream.RawStreamMsg) {
	ticket, invalid := parseTicket(msg.Header, msg.Data)
	if invalid != nil || ticket.ConversationId == "" {
		return
	}
	queued := queuedMessage{sequence: msg.Sequence, ticketID: ticket.Id}
	x.byConversation[ticket.ConversationId] = append(x.byConversation[ticket.ConversationId], queued)
}

// prune drops the messages that have left the intake, and starts again if the stream is a new one.
func (x *intakeIndex) prune(info *jetstream.StreamInfo) {
	if !info.Created.Equal(x.created) {
		x.created = info.Created
		x.through = 0
		x.prunedAt = 0
		x.byConversation = map[string][]queuedMessage{}
	}
	first := info.State.FirstSeq
	if first < x.prunedAt+pruneEvery {
		return
	}
	x.prunedAt = first
	maps.DeleteFunc(x.byConversation, func(_ string, queued []queuedMessage) bool { return queued[len(queued)-1].sequence < first })
	for id, queued := range x.byConversation {
		x.byConversation[id] = slices.DeleteFunc(queued, func(m queuedMessage) bool { return m.sequence < first })
	}
}
