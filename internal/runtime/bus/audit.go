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

// Record returns once the audit stream has stored the events. Recording the same event again adds nothing to the log.
// Events that a tenant's workers record at the same time share a message and its signature.
func (c *Client) Record(ctx context.Context, h *pb.Header, events ...event.Event) error {
	if len(events) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	var fields []byte
	for _, e := range events {
		encoded, err := c.encodeEvent(h, e)
		if err != nil {
			return fmt.Errorf("recording %s: %w", e.Kind, err)
		}
		fields = protowire.AppendBytes(protowire.AppendTag(fields, eventsField, protowire.BytesType), encoded)
	}
	if err := c.recorder(h.GetTenant()).Do(fields, len(fields)); err != nil {
		return fmt.Errorf("recording %s: %w", events[0].Kind, err)
	}
	return nil
}

func (c *Client) recorder(tenant string) *batch.Group[[]byte] {
	group, ok := c.recorders.Load(tenant)
	if !ok {
		flush := func(encoded [][]byte) error { return c.publishEvents(tenant, encoded) }
		group, _ = c.recorders.LoadOrStore(tenant, &batch.Group[[]byte]{Capacity: limit.EventBatchBytes, Flush: flush})
	}
	return group.(*batch.Group[[]byte])
}

// publishEvents signs encoded events as one message. As unknown fields, they are not encoded a second time.
func (c *Client) publishEvents(tenant string, encoded [][]byte) error {
	events := &pb.Events{}
	events.ProtoReflect().SetUnknown(slices.Concat(encoded...))
	data, err := c.Signer.Marshal(events)
	if err != nil {
		return err
	}
	_, err = c.Publish(context.Background(), Audit.Subject(tenant), data) // bounded by limit.BusTimeout
	return err
}

// encodeEvent encodes an event with its id and time. The id is a digest of the content, so the log can drop a repeat.
// Protobuf lets the id and time be appended to that content, which is therefore encoded only once.
func (c *Client) encodeEvent(h *pb.Header, e event.Event) ([]byte, error) {
	wire, err := e.About(h)
	if err != nil {
		return nil, err
	}
	wire.Traceparent = "" // keep it out of the id, since a redelivered ticket may start another trace
	content, err := proto.MarshalOptions{Deterministic: true}.Marshal(wire)
	if err != nil {
		return nil, err
	}
	identity := content
	if h.GetAttempt() > 1 { // a re-driven ticket's events are new, even where they say the same
		identity = fmt.Append(slices.Clip(content), h.Attempt)
	}
	rest := &pb.Event{Id: c.Signer.Digest(identity), At: timestamppb.Now(), Traceparent: h.GetTraceparent()}
	return proto.MarshalOptions{}.MarshalAppend(content, rest)
}
