package executor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strconv"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

var errNoApproval = errors.New("none of this supervisor's tenants has an approval with that id")

// decide stores a supervisor's decision. The job goes on when sweep wakes it.
func (e *executor) decide(ctx context.Context, decision seal.Verified[*pb.Decision]) (*pb.DecisionReceipt, error) {
	if !e.supervises(decision.Signer(), decision.Message().GetApproval().GetTenant()) {
		return nil, errNoApproval
	}
	job, err := e.ledger.Decide(ctx, decision)
	if err != nil {
		return nil, err
	}
	if err := e.auditDecision(ctx, job, decision); err != nil {
		slog.Warn("a decision is stored, and will be audited before it is acted on", "error", err)
	}
	select {
	case e.decided <- struct{}{}:
	default:
	}
	return &pb.DecisionReceipt{}, nil
}

// checkApproval reports whether a supervisor has approved a job. It returns false for a job that was never parked or still waits,
// and an *outcome.Stop for one that was rejected, has expired or has a decision that isn't valid.
func (e *executor) checkApproval(ctx context.Context, job *pb.Job) (approved bool, err error) {
	if job.Approval == nil {
		return false, nil
	}
	if job.Decision == nil {
		if ledger.Expired(job.Approval) {
			return false, &outcome.Stop{Reason: outcome.ApprovalExpired}
		}
		return false, nil
	}

	// The signature is checked again here, so that editing the ledger approves nothing.
	decision, err := seal.Open[*pb.Decision](e.host.Keys, job.Decision)
	if err != nil || !e.appliesTo(decision, job) {
		return false, outcome.Stopf(outcome.Unauthentic, "the decision is not by one of the tenant's present supervisors")
	}
	if err := e.auditDecision(ctx, job, decision); err != nil {
		return false, err
	}
	supervisor, decided := decision.Signer(), decision.Message()
	if !decided.Approved {
		return false, outcome.Stopf(outcome.ApprovalRejected, "%s: %s", supervisor, cmp.Or(decided.Comment, "no comment"))
	}
	if !ledger.SawAllRemarks(decided.GetApproval(), job) {
		return false, outcome.Stopf(outcome.ApprovalExpired, "the customer wrote again after %s had approved it", supervisor)
	}
	return true, nil
}

// appliesTo reports whether a decision is about this very job, and by someone who still supervises its tenant.
func (e *executor) appliesTo(decision seal.Verified[*pb.Decision], job *pb.Job) bool {
	signed, key := decision.Message().GetApproval(), keyOf(job)
	return ledger.SamePlan(signed, job) &&
		signed.Tenant == key.Tenant &&
		signed.TicketId == key.Ticket &&
		e.supervises(decision.Signer(), signed.Tenant)
}

// approverOf returns who signed a decision, or "" unless it is a valid approval.
func (e *executor) approverOf(sealed *pb.Sealed) string {
	decision, err := seal.Open[*pb.Decision](e.host.Keys, sealed)
	if err != nil || !decision.Message().Approved {
		return ""
	}
	return decision.Signer()
}

func (e *executor) supervises(user, tenant string) bool {
	return e.host.Config.Users.May(user, settings.Supervisor, tenant)
}

// auditDecision records the request for approval too, in case a crash kept that from the log. The log drops a repeat.
func (e *executor) auditDecision(ctx context.Context, job *pb.Job, decision seal.Verified[*pb.Decision]) error {
	decided := decision.Message()
	facts := event.Facts{"approval": job.Approval.Id, "supervisor": decision.Signer(), "approved": strconv.FormatBool(decided.Approved)}
	if seen := len(decided.Approval.GetRemarks()); seen > 0 {
		facts["later_messages_seen"] = strconv.Itoa(seen)
	}
	return e.host.Record(ctx, job.Permit.Header, requestedEvent(job.Approval), event.Event{
		Kind:     event.ApprovalDecided,
		Customer: job.Approval.Customer,
		Facts:    facts,
		Personal: event.Personal{"comment": decided.Comment},
	})
}
