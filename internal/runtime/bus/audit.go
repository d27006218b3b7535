package bus

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/batch"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// eventsField is the number of Events.events.
const eventsField = 1

// Record returns once the audit stream has stored the events. Saying the same again adds nothing to the log.
// Events that a tenant's workers record at the same time share a message and its signature.
func (p *Client) Record(ctx context.Context, h *pb.Header, events ...event.Event) error {
	if len(events) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	var own []byte
	for _, e := range events {
		encoded, err := p.stamp(h, e)
		if err != nil {
			return fmt.Errorf("recording %s: %w", e.Kind, err)
		}
		own = protowire.AppendBytes(protowire.AppendTag(own, eventsField, protowire.BytesType), encoded)
	}
	if err := p.recorder(h.GetTenant()).Do(own, len(own)); err != nil {
		return fmt.Errorf("recording %s: %w", events[0].Kind, err)
	}
	return nil
}

func (p *Client) recorder(tenant string) *batch.Group[[]byte] {
	group, ok := p.recorders.Load(tenant)
	if !ok {
		group, _ = p.recorders.LoadOrStore(tenant, &batch.Group[[]byte]{Capacity: limit.EventBatchBytes, Flush: func(all [][]byte) error {
			events := &pb.Events{}
			events.ProtoReflect().SetUnknown(slices.Concat(all...)) // which are sent as they are
			data, err := p.Signer.Marshal(events)
			if err == nil {
				_, err = p.Publish(context.Background(), Audit.Subject(tenant), data) // bounded by limit.BusTimeout
			}
			return err
		}})
	}
	return group.(*batch.Group[[]byte])
}

// stamp encodes an event once: its id is a digest of its content, and in protobuf the rest can simply follow that.
func (p *Client) stamp(h *pb.Header, e event.Event) ([]byte, error) {
	wire, err := e.About(h)
	if err != nil {
		return nil, err
	}
	wire.Traceparent = "" // a redelivered ticket may start another trace
	content, err := proto.MarshalOptions{Deterministic: true}.Marshal(wire)
	if err != nil {
		return nil, err
	}
	named := content
	if h.GetAttempt() > 1 { // what a new attempt does again is no repeat
		named = fmt.Append(slices.Clip(content), h.Attempt)
	}
	return proto.MarshalOptions{}.MarshalAppend(content, &pb.Event{Id: p.Signer.Digest(named), At: timestamppb.Now(), Traceparent: h.GetTraceparent()})
}
