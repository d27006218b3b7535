package ingest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// handleResult stores a stage's result as the ticket's outcome, publishes that, and starts the conversation's next ticket.
// After a crash the result comes again, so each step is safe to repeat.
func (in *ingest) handleResult(ctx context.Context, d *stage.Delivery[*pb.Result]) (bus.Message, error) {
	result := d.Message()
	if d.Signer() != seal.Executor && !changesNothing(result) {
		return nil, stage.Refusef("only the executor reports replies and effects, and %s signed this", d.Signer())
	}
	tenant := in.host.Config.Tenants[d.Header.Tenant]
	record, o, err := in.storeOutcome(ctx, tenant, result)
	if err != nil || o == nil {
		return nil, err
	}
	sequence, err := in.publishForSequence(ctx, d.Header, originOfRecord(record), event.Outcome, o)
	if err != nil {
		return nil, err
	}
	prompt, err := in.prompt(ctx, tenant, o, sequence, record.Channel)
	if err != nil {
		return nil, err
	}
	return nil, in.endTurn(ctx, result, o, prompt)
}

// changesNothing reports whether a result claims no reply and no effect. Stages before the executor may send no other.
func changesNothing(r *pb.Result) bool {
	o := r.GetOutcome()
	stop := &outcome.Stop{Reason: outcome.Reason(o.GetReason())}
	allowedStatuses := []string{outcome.Escalated, outcome.Quarantined, outcome.Simulated, stop.Ending().Status}
	acts := o.GetReply() != "" || len(o.GetEffects()) > 0 || o.GetQuestion() != nil || r.GetFromLedger()
	return slices.Contains(allowedStatuses, o.GetStatus()) && !acts
}

// storeOutcome applies a result to its ticket's record, and returns the record and the outcome to publish, if any.
func (in *ingest) storeOutcome(ctx context.Context, t *compiled.Tenant, result *pb.Result) (*pb.TicketRecord, *pb.Outcome, error) {
	var next *pb.Outcome
	record, err := in.acceptedTicket(ctx, t.Name, result.Header.TicketId, func(r *pb.TicketRecord) (changed bool, err error) {
		message := r.Message // applyResult drops it
		next, changed = applyResult(r, result)
		if !changed {
			return false, nil
		}
		return true, in.addReplyAndNote(ctx, t, message, result, next)
	})
	return record, next, err
}

// applyResult edits a record for a result. It returns the outcome to publish, or nil if the result
// comes too late or from a stage that can no longer know what happened.
func applyResult(r *pb.TicketRecord, result *pb.Result) (next *pb.Outcome, changed bool) {
	attempt := result.Header.GetAttempt()
	ofEarlierAttempt := attempt != 0 && attempt < r.Attempt // attempt 0 stands for any
	onlyLedgerMayEnd := r.Claimed && !result.FromLedger
	if !exists(r) || onlyLedgerMayEnd || ofEarlierAttempt {
		return nil, false
	}
	content, _ := proto.MarshalOptions{Deterministic: true}.Marshal(result.Outcome) // it was just unmarshalled, so this can't fail
	digest := sha256.Sum256(content)
	if bytes.Equal(r.ResultDigest, digest[:]) { // stored before a crash, and perhaps not published
		return r.Outcome, false
	}
	if r.Outcome.GetFinal() {
		return nil, false
	}
	seq := max(r.Outcome.GetSeq(), r.SkippedSeq) + 1
	r.Outcome = stamp(result.Outcome, result.Header, r.ConversationId, seq)
	r.ResultDigest = digest[:]
	r.Quarantined = result.Quarantined
	r.Stranded = nil
	if endedByFault(r.Outcome) {
		r.Stranded = r.Message // keep the message, so that an operator can re-drive it
	}
	r.Message = nil
	return r.Outcome, true
}

// stamp returns a copy of an outcome with the fields that only ingest may set.
func stamp(o *pb.Outcome, h *pb.Header, conversationID string, seq uint32) *pb.Outcome {
	stamped := &pb.Outcome{}
	proto.Merge(stamped, o)
	stamped.Tenant = h.Tenant
	stamped.TicketId = h.TicketId
	stamped.Intent = h.Intent
	stamped.Skill = h.Skill
	stamped.ConversationId = conversationID
	stamped.Seq = seq
	stamped.Final = outcome.IsFinal(stamped.Status)
	return stamped
}

// addReplyAndNote adds to a new outcome what the customer and the staff are told.
// It runs within the change of the ticket's record, so its remark and its count of the reply are both safe to repeat.
func (in *ingest) addReplyAndNote(ctx context.Context, t *compiled.Tenant, m *pb.Accepted, result *pb.Result, o *pb.Outcome) error {
	if !t.Live && o.Status != outcome.Quarantined && !result.FromLedger { // in shadow mode, the outcome is only a draft
		return nil
	}
	c, err := in.records.conversation(ctx, t.Name, o.ConversationId, nil)
	if err != nil {
		return err
	}
	if err := in.ensureRemarked(ctx, c, m); err != nil {
		return err
	}
	decideReply(t, c, result.Header, o)
	if o.Reply != "" {
		allowed, err := in.cap.allow(ctx, t, result.Header.Requester, o)
		if err != nil {
			return err
		}
		if !allowed {
			withholdReply(o, outcome.ReplyCap)
		}
	}
	addStaffNote(result, o)
	return nil
}
