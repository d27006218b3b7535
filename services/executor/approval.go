package executor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

func (e *executor) park(ctx context.Context, t *compiled.Tenant, job *pb.Job, r plansim.Result) (*pb.Job, error) {
	answer, err := e.ownTicket(ctx, job, true)
	if err != nil {
		return nil, err
	}
	h := job.Permit.Header
	a := &pb.Approval{
		Tenant: h.Tenant, TicketId: h.TicketId, Requester: h.Requester, Customer: r.Simulation.Customer,
		Skill: h.Skill, SkillVersion: h.SkillVersion, PolicyVersion: job.Permit.PolicyVersion,
		UntrustedInput: job.Permit.GetState().GetUntrustedInput(), Reads: r.Simulation.Reads, Effects: r.Simulation.Effects,
		Grounds: r.Grounds(), ExpiresAt: timestamppb.New(time.Now().Add(t.Policy.ApprovalExpiry)),
	}
	a.Transcript = slices.DeleteFunc(answer.Transcript, func(text string) bool { return strings.Contains(a.UntrustedInput, text) })
	content, err := proto.Marshal(a)
	if err != nil {
		return nil, err
	}
	a.Id = fmt.Sprintf("%.8x", sha256.Sum256(content))
	return e.ledger.Park(ctx, keyOf(job), a)
}

// checkDecision returns a parked job with a valid approval or, if it still waits, with no decision.
// The signature is checked again here, so that editing the ledger approves nothing.
func (e *executor) checkDecision(ctx context.Context, job *pb.Job) (*pb.Job, error) {
	if job.Decision == nil && ledger.Expired(job.Approval) {
		return nil, &outcome.Stop{Reason: outcome.ApprovalExpired}
	} else if job.Decision == nil {
		return job, nil
	}
	decision, err := seal.Open[*pb.Decision](e.host.Keys, job.Decision)
	a := decision.Message().GetApproval()
	if err != nil || !ledger.SamePlan(a, job) ||
		a.Tenant != keyOf(job).Tenant || a.TicketId != keyOf(job).Ticket || !e.supervises(decision.Signer(), a.Tenant) {
		return nil, outcome.Stopf(outcome.Unauthentic, "the decision is not by one of the tenant's present supervisors")
	}
	if err := e.auditDecision(ctx, job, decision); err != nil {
		return nil, err
	}
	switch {
	case !decision.Message().Approved:
		return nil, outcome.Stopf(outcome.ApprovalRejected, "%s: %s", decision.Signer(), cmp.Or(decision.Message().Comment, "no comment"))
	case !ledger.SeenAll(a, job):
		return nil, outcome.Stopf(outcome.ApprovalExpired, "the customer wrote again after %s had approved it", decision.Signer())
	default:
		return job, nil
	}
}

// approver returns who signed a decision, if that is an approval.
func (e *executor) approver(sealed *pb.Sealed) string {
	if decision, err := seal.Open[*pb.Decision](e.host.Keys, sealed); err == nil && decision.Message().Approved {
		return decision.Signer()
	}
	return ""
}

func (e *executor) supervises(name, tenant string) bool {
	return e.host.Config.Users.May(name, settings.Supervisor, tenant)
}

func (e *executor) auditDecision(ctx context.Context, job *pb.Job, decision seal.Verified[*pb.Decision]) error {
	facts := event.Facts{"approval": job.Approval.Id, "supervisor": decision.Signer(), "approved": strconv.FormatBool(decision.Message().Approved)}
	if seen := len(decision.Message().Approval.GetRemarks()); seen > 0 {
		facts["later_messages_seen"] = strconv.Itoa(seen)
	}
	return e.host.Record(ctx, job.Permit.Header, requested(job.Approval), event.Event{
		Kind: event.ApprovalDecided, Customer: job.Approval.Customer,
		Facts:    facts,
		Personal: event.Personal{"comment": decision.Message().Comment},
	})
}

var errNoApproval = errors.New("none of this supervisor's tenants has an approval with that id")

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
