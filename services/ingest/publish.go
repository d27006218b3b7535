package ingest

import (
	"context"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// publish logs an outcome, queues it for the ticket's channel if it came by one, and publishes it to the tenant's stream
// of outcomes. It is safe to repeat: the log, the channel and the stream each drop a repeat.
func (in *ingest) publish(ctx context.Context, h *pb.Header, to origin, kind event.Kind, o *pb.Outcome) error {
	_, err := in.publishForSequence(ctx, h, to, kind, o)
	return err
}

// publishForSequence is publish for a caller that needs the outcome's sequence in the tenant's stream.
func (in *ingest) publishForSequence(ctx context.Context, h *pb.Header, to origin, kind event.Kind, o *pb.Outcome) (uint64, error) {
	intakeSequence := strconv.FormatUint(to.sequence, 10)
	err := in.host.Record(ctx, h, event.Event{
		Kind:     kind,
		Reason:   outcome.Reason(o.Reason),
		Facts:    event.Facts{"status": o.Status, "intake": intakeSequence},
		Personal: event.Personal{"outcome": o},
	})
	if err != nil {
		return 0, err
	}
	if err := in.channels.Send(ctx, to.channel, to.sequence, o); err != nil {
		return 0, err
	}
	data, contentType, err := encodeOutcome(o, to.protobuf)
	if err != nil {
		return 0, fmt.Errorf("encoding an outcome: %w", err)
	}
	msg := &nats.Msg{
		Subject: bus.Outcomes(h.Tenant),
		Header:  nats.Header{"Content-Type": {contentType}, bus.IntakeHeader: {intakeSequence}, "traceparent": {telemetry.Traceparent(ctx)}},
		Data:    data,
	}
	ack, err := in.edges[h.Tenant].PublishMsg(ctx, msg, jetstream.WithMsgID(fmt.Sprintf("%s.%d", intakeSequence, o.Seq)))
	if err != nil {
		return 0, fmt.Errorf("publishing an outcome: %w", err)
	}
	if !ack.Duplicate {
		telemetry.Outcomes.WithLabelValues(h.Tenant, o.Status, o.Reason).Inc()
		telemetry.Log(ctx, h).Info("outcome", "status", o.Status, "reason", o.Reason, "skill", o.Skill)
	}
	return ack.Sequence, nil
}

func encodeOutcome(o *pb.Outcome, protobuf bool) (data []byte, contentType string, err error) {
	if protobuf {
		data, err = proto.Marshal(o)
		return data, "application/protobuf", err
	}
	data, err = pb.JSON(o)
	return data, "application/json", err
}
