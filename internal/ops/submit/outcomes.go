package submit

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An outcomeMessage is an outcome's JSON, with the sequence of the ticket that it answers.
type outcomeMessage struct {
	sequence uint64
	data     []byte
}

// subscribe returns the tenant's outcomes that are published from now on, until ctx ends.
func subscribe(ctx context.Context, conn bus.Conn, tenant string) (<-chan outcomeMessage, error) {
	stream, err := conn.Stream(ctx, bus.OutcomeStream(tenant))
	if err != nil {
		return nil, fmt.Errorf("opening the stream of outcomes: %w; restart the services if the tenant is new", err)
	}
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy,
		OptStartSeq:   stream.CachedInfo().State.LastSeq + 1,
	})
	if err != nil {
		return nil, fmt.Errorf("creating a consumer of outcomes: %w", err)
	}
	outcomes := make(chan outcomeMessage)
	subscription, err := consumer.Consume(func(msg jetstream.Msg) {
		sequence, err := strconv.ParseUint(msg.Headers().Get(bus.IntakeHeader), 10, 64)
		if err != nil {
			return // without a sequence, the outcome can't be paired with a ticket
		}
		select {
		case outcomes <- outcomeMessage{sequence: sequence, data: msg.Data()}:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return nil, fmt.Errorf("subscribing to outcomes: %w", err)
	}
	context.AfterFunc(ctx, subscription.Stop)
	return outcomes, nil
}

// A sorter puts outcomes, which arrive in any order, into the order in which their tickets were published.
type sorter struct {
	published <-chan uint64
	outcomes  <-chan outcomeMessage
	// received holds the outcomes that next has not returned yet, by sequence.
	received map[uint64][]byte
}

// next returns the outcome of the next published ticket.
func (s sorter) next(ctx context.Context, timeout time.Duration) (*pb.Outcome, error) {
	expired := time.After(timeout)
	published := s.published // nil once the ticket's sequence is known, which turns its case off
	var sequence uint64
	for {
		select {
		case sequence = <-published:
			published = nil
		case msg := <-s.outcomes:
			s.received[msg.sequence] = msg.data
		case <-expired:
			return nil, fmt.Errorf("no outcome came for %s; see `interlock status`", timeout)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if published != nil {
			continue
		}
		if data, ok := s.received[sequence]; ok {
			delete(s.received, sequence)
			return decodeOutcome(data)
		}
	}
}

func decodeOutcome(data []byte) (*pb.Outcome, error) {
	decoded := &pb.Outcome{}
	options := protojson.UnmarshalOptions{DiscardUnknown: true}
	if err := options.Unmarshal(data, decoded); err != nil {
		return nil, fmt.Errorf("decoding an outcome: %w", err)
	}
	return decoded, nil
}
