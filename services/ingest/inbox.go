package ingest

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An inbox looks into a tenant's intake, where a message stays until some replica has dealt with it.
// That is how replicas keep a conversation in order without speaking to each other.
type inbox struct {
	stream  jetstream.Stream
	subject string
	// inHand has the conversation id for the sequence of each message that this replica works on. It saves fetching those.
	inHand sync.Map
	// awaited is set when an executor waits for one of the next messages to be read.
	awaited atomic.Bool
	index   intakeIndex
}

// A known says whether a ticket on the intake needs no waiting for: it is only a repeat, or lacks only its acknowledgement.
type known func(ctx context.Context, ticket string) (bool, error)

// holdsEarlier reports whether one of a conversation's messages must be dealt with before the one at a sequence.
func (b *inbox) holdsEarlier(ctx context.Context, conversation string, before uint64, known known) (bool, error) {
	for sequence := uint64(1); sequence < before; sequence++ {
		if other, inHand := b.inHand.Load(sequence); inHand && other != conversation {
			continue
		}
		msg, err := b.stream.GetMsg(ctx, sequence, jetstream.WithGetMsgSubject(b.subject)) // the first from there on
		if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && msg.Sequence >= before {
			break
		} else if err != nil {
			return false, err
		}
		sequence = msg.Sequence
		if ticket, invalid := parse(msg.Header, msg.Data); invalid == nil && ticket.ConversationId == conversation {
			if known, err := known(ctx, ticket.Id); !known || err != nil {
				return true, err
			}
		}
	}
	return false, nil
}

func parse(header nats.Header, data []byte) (*pb.Ticket, *outcome.Stop) {
	return intake.Parse(data, isProtobuf(header))
}

func isProtobuf(header nats.Header) bool {
	return strings.Contains(strings.ToLower(headerValue(header, "Content-Type")), "proto")
}

// headerValue ignores case, as those who know HTTP expect and NATS doesn't.
func headerValue(header nats.Header, name string) string {
	for key, values := range header {
		if strings.EqualFold(key, name) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}
