package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// ownTicket has ingest promise that nothing but the ledger will end the ticket, and say how its conversation stands.
// It waits for as long as that has a message which ingest hasn't read.
func (e *executor) ownTicket(ctx context.Context, job *pb.Job, forApproval bool) (*pb.ClaimAnswer, error) {
	h := job.Permit.Header
	answer, err := bus.Ask[*pb.ClaimAnswer](ctx, e.host.Client, bus.Claims, &pb.Claim{Header: h, State: job.Permit.State, ForApproval: forApproval})
	switch {
	case bus.Unanswered(err) || answer.GetUnread():
		return nil, stage.ErrWait // without ingest, giving up would reach nobody either
	case err != nil:
		return nil, fmt.Errorf("claiming the ticket from ingest: %w", err)
	case !proto.Equal(answer.Header, h):
		return nil, errors.New("ingest's answer is about another ticket")
	case !answer.Granted:
		return nil, &outcome.Stop{Reason: outcome.AlreadyEnded}
	case answer.Taken:
		return nil, &outcome.Stop{Reason: outcome.WithPerson}
	case slices.ContainsFunc(answer.FollowUps, func(later *pb.FollowUp) bool { return later.Bearing.EndsPlan() }):
		return nil, &outcome.Stop{Reason: outcome.Superseded}
	default:
		return answer, nil
	}
}

// needsLook reports whether the customer has written something that a supervisor must see before the plan's first write.
// For a parked plan that is any message. For another it is any but a courtesy or, in format 1, one that sounds like second thoughts.
func needsLook(t *compiled.Tenant, job *pb.Job, later []*pb.FollowUp) bool {
	changes := slices.ContainsFunc(job.Simulation.GetEffects(), func(e *pb.Effect) bool { return t.Tools[e.Tool] == nil || t.Tools[e.Tool].NeedsConsent() })
	return slices.ContainsFunc(later, func(f *pb.FollowUp) bool {
		_, shown := job.RemarkPlaces[f.TicketId]
		switch {
		case job.Approval != nil:
			return !shown
		case t.Vocabulary.AllowUnasked:
			return changes && f.Bearing == pb.Bearing_BEARING_DOUBTS
		default:
			return changes && f.Bearing != pb.Bearing_BEARING_NONE
		}
	})
}

// remark shows a message to a plan's approver, and may end the plan. It can never let one run.
func (e *executor) remark(ctx context.Context, verified seal.Verified[*pb.Remark]) (*pb.RemarkReceipt, error) {
	r := verified.Message()
	if !verified.By(seal.Ingest) && !r.Quarantined {
		return nil, errors.New("only ingest says what a customer has written")
	}
	job, err := e.ledger.Remark(ctx, r)
	if errors.Is(err, ledger.ErrNoJob) || errors.Is(err, ledger.ErrOtherAttempt) {
		return &pb.RemarkReceipt{}, nil // no such plan can run
	} else if err != nil {
		return nil, fmt.Errorf("storing a remark: %w", err)
	}
	_, shown := job.RemarkPlaces[r.TicketId]
	receipt := &pb.RemarkReceipt{Ended: r.Ends != "" && job.Outcome.GetReason() == r.Ends, Shown: shown && !ledger.Acted(job)}
	if job.Outcome != nil {
		return receipt, e.host.Send(ctx, &pb.Wake{Header: job.Permit.Header})
	}
	return receipt, e.auditLapse(ctx, job)
}

// auditLapse records that a job's approver must look again, if that is so.
func (e *executor) auditLapse(ctx context.Context, job *pb.Job) error {
	a := job.Approval
	if a.GetLapsedApprover() == "" || job.Decision != nil {
		return nil
	}
	return e.host.Record(ctx, job.Permit.Header, event.Event{
		Kind: event.ApprovalLapsed, Customer: a.Customer, Facts: event.Facts{"approval": a.Id, "supervisor": a.LapsedApprover},
	})
}
