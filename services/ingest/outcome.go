package ingest

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/event"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/seal"
	"github.com/interlock/interlock/internal/stage"
	"github.com/interlock/interlock/internal/telemetry"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An envelope says which message an outcome answers, and in which encoding.
type envelope struct {
	intake   uint64
	protobuf bool
}

// conclude stores a stage's result as the ticket's outcome, and then publishes it.
func (in *ingest) conclude(ctx context.Context, d *stage.Delivery[*pb.Result]) (bus.Message, error) {
	result := d.Message()
	if d.Signer() != seal.Executor && !changesNothing(result) {
		return nil, stage.Refusef("only the executor reports replies and effects, and %s signed this", d.Signer())
	}
	var next *pb.Outcome
	record, err := in.records.ticket(ctx, d.Header, func(r *pb.TicketRecord) (changed bool) {
		next, changed = advance(r, result)
		return changed
	})
	if err != nil || next == nil {
		return nil, err
	}
	return nil, in.publish(ctx, d.Header, envelope{record.IntakeSequence, record.Protobuf}, event.Outcome, next)
}

func changesNothing(r *pb.Result) bool {
	o := r.GetOutcome()
	return slices.Contains([]string{outcome.Escalated, outcome.Quarantined, outcome.Simulated}, o.GetStatus()) &&
		o.GetReply() == "" && len(o.GetEffects()) == 0 && !r.GetFromLedger()
}

// advance applies a result to a record. It returns the outcome to publish, or nil if the result
// comes too late or from a stage that can no longer know what happened.
func advance(r *pb.TicketRecord, result *pb.Result) (next *pb.Outcome, changed bool) {
	if r.Format == 0 || r.Claimed && !result.FromLedger {
		return nil, false
	}
	next = stamp(result.Outcome, result.Header, r.ConversationId, r.Outcome.GetSeq())
	if proto.Equal(next, r.Outcome) { // stored before a crash, and perhaps not published
		return next, false
	}
	if r.Outcome.GetFinal() {
		return nil, false
	}
	next.Seq++
	r.Outcome = next
	return next, true
}

// stamp returns the outcome with what the stages leave to ingest.
func stamp(o *pb.Outcome, h *pb.Header, conversation string, seq uint32) *pb.Outcome {
	stamped := &pb.Outcome{}
	proto.Merge(stamped, o)
	stamped.Tenant, stamped.TicketId, stamped.Intent, stamped.Skill = h.Tenant, h.TicketId, h.Intent, h.Skill
	stamped.ConversationId, stamped.Seq, stamped.Final = conversation, seq, outcome.IsFinal(stamped.Status)
	return stamped
}

// claim promises the executor that from now on only its ledger can end the ticket.
// Otherwise a duplicate in an earlier stage could report "nothing was done" while money moved.
func (in *ingest) claim(ctx context.Context, c seal.Verified[*pb.Claim]) (*pb.ClaimAnswer, error) {
	h := c.Message().GetHeader()
	record, err := in.records.ticket(ctx, h, func(r *pb.TicketRecord) bool {
		if r.Format == 0 || r.Claimed || r.Outcome.GetFinal() {
			return false
		}
		r.Claimed = true
		return true
	})
	return &pb.ClaimAnswer{Header: h, Granted: record.Claimed && !record.Outcome.GetFinal()}, err
}

func (in *ingest) publish(ctx context.Context, h *pb.Header, to envelope, kind event.Kind, o *pb.Outcome) error {
	intake := strconv.FormatUint(to.intake, 10)
	if err := in.host.Record(ctx, h, event.Event{
		Kind: kind, Reason: outcome.Reason(o.Reason),
		Facts:    event.Facts{"status": o.Status, "intake": intake},
		Personal: event.Personal{"outcome": o},
	}); err != nil {
		return err
	}
	marshal, contentType := pb.JSON, "application/json"
	if to.protobuf {
		marshal, contentType = proto.Marshal, "application/protobuf"
	}
	data, err := marshal(o)
	if err != nil {
		return err
	}
	ack, err := in.edges[h.Tenant].PublishMsg(ctx, &nats.Msg{
		Subject: bus.Outcomes(h.Tenant),
		Header:  nats.Header{"Content-Type": {contentType}, bus.IntakeHeader: {intake}, "traceparent": {telemetry.Traceparent(ctx)}},
		Data:    data,
	}, jetstream.WithMsgID(fmt.Sprintf("%s.%d", intake, o.Seq)))
	if err == nil && !ack.Duplicate {
		telemetry.Outcomes.WithLabelValues(h.Tenant, o.Status, o.Reason).Inc()
		telemetry.Log(ctx, h).Info("outcome", "status", o.Status, "reason", o.Reason, "skill", o.Skill)
	}
	return err
}
