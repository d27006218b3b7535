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

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/event"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/rehearsal"
	"github.com/interlock/interlock/internal/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// sweepInterval is how late an expiry may be noticed.
const sweepInterval = 500 * time.Millisecond

func (e *executor) park(ctx context.Context, t *config.Tenant, job *pb.Job, r rehearsal.Rehearsal) (*pb.Job, error) {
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
	return e.host.Config.Users.May(name, config.Supervisor, tenant)
}

// visible returns the tenants that a user may look at, narrowed to one if the query names it.
func (e *executor) visible(name, only string) []string {
	return slices.DeleteFunc(e.host.Config.Users.Tenants(name, config.Viewer), func(tenant string) bool { return only != "" && tenant != only })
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

func (e *executor) list(ctx context.Context, query seal.Verified[*pb.ApprovalQuery]) (*pb.ApprovalPage, error) {
	q, user := query.Message(), query.Signer()
	tenants := e.visible(user, q.Tenant)
	if q.Id == "" {
		jobs, err := e.ledger.Waiting(ctx, tenants, q.AfterId)
		if err != nil {
			return nil, err
		}
		approvals := page(jobs, (*pb.Job).GetApproval)
		return &pb.ApprovalPage{Approvals: approvals}, e.noteSeen(ctx, query, jobs[:len(approvals)]...)
	}
	job, err := e.ledger.ByApproval(ctx, q.Id)
	if errors.Is(err, ledger.ErrNoJob) || err == nil && !slices.Contains(tenants, job.Approval.Tenant) {
		return nil, errNoApproval
	} else if err != nil {
		return nil, err
	}
	return &pb.ApprovalPage{
		Approvals: []*pb.Approval{job.Approval}, Outcome: job.Outcome,
		Waiting: ledger.Undecided(job) || ledger.Revocable(job), RemarksSeen: job.RemarksSeen[user],
	}, e.noteSeen(ctx, query, job)
}

// noteSeen remembers which remarks a user is shown, since `approvals approve` names a plan and nothing else.
func (e *executor) noteSeen(ctx context.Context, query seal.Verified[*pb.ApprovalQuery], jobs ...*pb.Job) error {
	for _, job := range jobs {
		if remarks := len(job.Approval.Remarks); query.Message().ToShow && int(job.RemarksSeen[query.Signer()]) < remarks {
			if err := e.ledger.Seen(ctx, keyOf(job), query.Signer(), remarks); err != nil {
				return fmt.Errorf("noting what %s has seen: %w", query.Signer(), err)
			}
		}
	}
	return nil
}

// page describes as many of the jobs as fit in one answer.
func page[M proto.Message](jobs []*pb.Job, describe func(*pb.Job) M) (items []M) {
	for size := 0; len(items) < len(jobs) && size < limit.PageBytes; {
		next := describe(jobs[len(items)])
		items, size = append(items, next), size+proto.Size(next)
	}
	return items
}

// sweep puts decided and expired jobs back on the bus, where any replica can take them.
func (e *executor) sweep(ctx context.Context) {
	for e.host.Halt.Wait(ctx, "") == nil {
		if err := e.wakeDue(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("waking parked plans", "error", err)
		}
		select {
		case <-e.decided:
		case <-time.After(sweepInterval):
		case <-ctx.Done():
		}
	}
}

func (e *executor) wakeDue(ctx context.Context) error {
	jobs, err := e.ledger.Due(ctx)
	now := time.Now()
	for _, job := range jobs {
		if err := e.host.Send(ctx, &pb.Wake{Header: job.Permit.Header, Due: timestamppb.New(now)}); err != nil {
			return err
		}
		if err := e.ledger.Woken(ctx, keyOf(job), now); err != nil {
			return err
		}
	}
	return err
}
