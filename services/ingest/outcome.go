package ingest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/runtime/telemetry"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An envelope says which message an outcome answers, in which encoding and by which channel.
type envelope struct {
	intake   uint64
	protobuf bool
	channel  string
}

// conclude stores a stage's result as the ticket's outcome, and then publishes it.
func (in *ingest) conclude(ctx context.Context, d *stage.Delivery[*pb.Result]) (bus.Message, error) {
	result := d.Message()
	if d.Signer() != seal.Executor && !changesNothing(result) {
		return nil, stage.Refusef("only the executor reports replies and effects, and %s signed this", d.Signer())
	}
	tenant := in.host.Config.Tenants[d.Header.Tenant]
	record, next, err := in.storeOutcome(ctx, tenant, result)
	if err != nil || next == nil {
		return nil, err
	}
	sequence, err := in.publishAt(ctx, d.Header, envelope{record.IntakeSequence, record.Protobuf, record.Channel}, event.Outcome, next)
	if err != nil {
		return nil, err
	}
	prompt, err := in.prompt(ctx, tenant, next, sequence, record.Channel)
	if err != nil {
		return nil, err
	}
	return nil, in.passTurn(ctx, result, next, prompt)
}

// storeOutcome applies a result to its ticket's record, and returns the record and the outcome to publish, if any.
func (in *ingest) storeOutcome(ctx context.Context, t *compiled.Tenant, result *pb.Result) (*pb.TicketRecord, *pb.Outcome, error) {
	var next *pb.Outcome
	record, err := in.acceptedTicket(ctx, t.Name, result.Header.TicketId, func(r *pb.TicketRecord) (changed bool, err error) {
		message := r.Message
		next, changed = advance(r, result)
		if !changed {
			return false, nil
		}
		return true, in.dress(ctx, t, message, result, next)
	})
	return record, next, err
}

// dress adds to a new outcome what the customer and the staff are told.
func (in *ingest) dress(ctx context.Context, t *compiled.Tenant, m *pb.Accepted, result *pb.Result, o *pb.Outcome) error {
	h := result.Header
	if !t.Live && o.Status != outcome.Quarantined && !result.FromLedger {
		return nil
	}
	c, err := in.records.conversation(ctx, t.Name, o.ConversationId, nil)
	if err != nil {
		return err
	}
	if err := in.ensureRemarked(ctx, c, m); err != nil {
		return err
	}
	if speak(t, c, h, o); o.Reply != "" {
		if allowed, err := in.cap.allow(ctx, t, h.Requester, o); err != nil {
			return err
		} else if !allowed {
			silence(o, outcome.ReplyCap)
		}
	}
	brief(result, o)
	return nil
}

func changesNothing(r *pb.Result) bool {
	o := r.GetOutcome()
	byReason := (&outcome.Stop{Reason: outcome.Reason(o.GetReason())}).Ending().Status
	return slices.Contains([]string{outcome.Escalated, outcome.Quarantined, outcome.Simulated, byReason}, o.GetStatus()) &&
		o.GetReply() == "" && len(o.GetEffects()) == 0 && o.GetQuestion() == nil && !r.GetFromLedger()
}

// advance applies a result to a record. It returns the outcome to publish, or nil if the result
// comes too late or from a stage that can no longer know what happened.
func advance(r *pb.TicketRecord, result *pb.Result) (next *pb.Outcome, changed bool) {
	if attempt := result.Header.GetAttempt(); r.Format == 0 || r.Claimed && !result.FromLedger || attempt != 0 && attempt < r.Attempt {
		return nil, false
	}
	content, _ := proto.MarshalOptions{Deterministic: true}.Marshal(result.Outcome) // it was just unmarshalled
	digest := sha256.Sum256(content)
	if bytes.Equal(r.ResultDigest, digest[:]) { // stored before a crash, and perhaps not published
		return r.Outcome, false
	}
	if r.Outcome.GetFinal() {
		return nil, false
	}
	r.Outcome = stamp(result.Outcome, result.Header, r.ConversationId, max(r.Outcome.GetSeq(), r.SkippedSeq)+1)
	if r.Stranded = nil; endedByFault(r.Outcome) {
		r.Stranded = r.Message
	}
	r.ResultDigest, r.Message, r.Quarantined = digest[:], nil, result.Quarantined
	return r.Outcome, true
}

// stamp returns the outcome with what the stages leave to ingest.
func stamp(o *pb.Outcome, h *pb.Header, conversation string, seq uint32) *pb.Outcome {
	stamped := &pb.Outcome{}
	proto.Merge(stamped, o)
	stamped.Tenant, stamped.TicketId, stamped.Intent, stamped.Skill = h.Tenant, h.TicketId, h.Intent, h.Skill
	stamped.ConversationId, stamped.Seq, stamped.Final = conversation, seq, outcome.IsFinal(stamped.Status)
	return stamped
}

func (in *ingest) publish(ctx context.Context, h *pb.Header, to envelope, kind event.Kind, o *pb.Outcome) error {
	_, err := in.publishAt(ctx, h, to, kind, o)
	return err
}

// publishAt returns the outcome's place in the tenant's stream.
func (in *ingest) publishAt(ctx context.Context, h *pb.Header, to envelope, kind event.Kind, o *pb.Outcome) (sequence uint64, err error) {
	intake := strconv.FormatUint(to.intake, 10)
	if err := in.host.Record(ctx, h, event.Event{
		Kind: kind, Reason: outcome.Reason(o.Reason),
		Facts:    event.Facts{"status": o.Status, "intake": intake},
		Personal: event.Personal{"outcome": o},
	}); err != nil {
		return 0, err
	}
	if err := in.channels.Send(ctx, to.channel, to.intake, o); err != nil {
		return 0, err
	}
	marshal, contentType := pb.JSON, "application/json"
	if to.protobuf {
		marshal, contentType = proto.Marshal, "application/protobuf"
	}
	data, err := marshal(o)
	if err != nil {
		return 0, err
	}
	ack, err := in.edges[h.Tenant].PublishMsg(ctx, &nats.Msg{
		Subject: bus.Outcomes(h.Tenant),
		Header:  nats.Header{"Content-Type": {contentType}, bus.IntakeHeader: {intake}, "traceparent": {telemetry.Traceparent(ctx)}},
		Data:    data,
	}, jetstream.WithMsgID(fmt.Sprintf("%s.%d", intake, o.Seq)))
	if err != nil {
		return 0, err
	}
	if !ack.Duplicate {
		telemetry.Outcomes.WithLabelValues(h.Tenant, o.Status, o.Reason).Inc()
		telemetry.Log(ctx, h).Info("outcome", "status", o.Status, "reason", o.Reason, "skill", o.Skill)
	}
	return ack.Sequence, nil
}
