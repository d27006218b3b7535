// Package submit is a ticket system in miniature: it uses only the public contract and a tenant's own login.
package submit

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// window is how far publishing runs ahead of the outcomes. It keeps the stages busy and intake far from full.
const window = 512

// All publishes JSON tickets and gives each one's outcome to got, in the same order.
// It waits at most patience for the next one.
func All(ctx context.Context, conn bus.Conn, tenant string, tickets [][]byte, patience time.Duration, got func(*pb.Outcome) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	answers, err := follow(ctx, conn, tenant)
	if err != nil {
		return err
	}
	sent := make(chan uint64, window)
	go func() {
		for _, ticket := range tickets {
			intake, err := publish(ctx, conn, tenant, ticket)
			if err != nil {
				fail(err)
				return
			}
			select {
			case sent <- intake:
			case <-ctx.Done():
			}
		}
	}()
	early := map[uint64][]byte{}
	for range tickets {
		timeout := time.After(patience)
		for intake, next := uint64(0), sent; ; {
			select {
			case intake = <-next:
				next = nil
			case a := <-answers:
				early[a.intake] = a.data
			case <-timeout:
				return fmt.Errorf("no outcome came for %s; see `interlock status`", patience)
			case <-ctx.Done():
				return context.Cause(ctx)
			}
			if data, ok := early[intake]; ok && next == nil {
				delete(early, intake)
				o := &pb.Outcome{}
				if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, o); err != nil {
					return err
				}
				if err := got(o); err != nil {
					return err
				}
				break
			}
		}
	}
	return nil
}

// publish tries until the bus has the ticket. A copy too many is harmless, as the id is the same.
func publish(ctx context.Context, conn bus.Conn, tenant string, ticket []byte) (uint64, error) {
	for {
		trying, cancel := context.WithTimeout(ctx, limit.BusTimeout)
		ack, err := conn.Publish(trying, bus.Tickets(tenant), ticket)
		cancel()
		if err == nil {
			return ack.Sequence, nil
		}
		if ctx.Err() != nil || errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, jetstream.ErrNoStreamResponse) {
			return 0, fmt.Errorf("publishing to %s: %w", bus.Tickets(tenant), err)
		}
		time.Sleep(limit.Postponement)
	}
}

type answer struct {
	intake uint64
	data   []byte
}

// follow returns the outcomes that are published from now on.
func follow(ctx context.Context, conn bus.Conn, tenant string) (<-chan answer, error) {
	stream, err := conn.Stream(ctx, bus.OutcomeStream(tenant))
	if err != nil {
		return nil, fmt.Errorf("%w; restart the services if the tenant is new", err)
	}
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: stream.CachedInfo().State.LastSeq + 1,
	})
	if err != nil {
		return nil, err
	}
	answers := make(chan answer)
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		if intake, err := strconv.ParseUint(msg.Headers().Get(bus.IntakeHeader), 10, 64); err == nil {
			select {
			case answers <- answer{intake, msg.Data()}:
			case <-ctx.Done():
			}
		}
	})
	if err == nil {
		context.AfterFunc(ctx, consuming.Stop)
	}
	return answers, err
}
