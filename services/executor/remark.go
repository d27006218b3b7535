package executor

import (
	"context"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// addRemark puts a customer's later message before a plan's approver. A remark may end the plan, and can never let one run.
func (e *executor) addRemark(ctx context.Context, verified seal.Verified[*pb.Remark]) (*pb.RemarkReceipt, error) {
	remark := verified.Message()
	if !verified.By(seal.Ingest) && !remark.Quarantined { // another signer may only mark a message as quarantined
		return nil, errors.New("only ingest says what a customer has written")
	}
	job, err := e.ledger.AddRemark(ctx, remark)
	if errors.Is(err, ledger.ErrNoJob) || errors.Is(err, ledger.ErrOtherAttempt) {
		return &pb.RemarkReceipt{}, nil // no such plan can run
	}
	if err != nil {
		return nil, fmt.Errorf("storing a remark: %w", err)
	}

	_, stored := job.RemarkPlaces[remark.TicketId]
	receipt := &pb.RemarkReceipt{
		Ended: remark.Ends != "" && job.Outcome.GetReason() == remark.Ends,
		Shown: stored && !ledger.AnySent(job),
	}
	if job.Outcome != nil { // whichever replica takes the wake-up reports the outcome
		return receipt, e.host.Send(ctx, &pb.Wake{Header: job.Permit.Header})
	}
	return receipt, e.auditIfLapsed(ctx, job)
}

// auditIfLapsed records that a remark has voided an approval, so that the job waits for a decision again.
func (e *executor) auditIfLapsed(ctx context.Context, job *pb.Job) error {
	approval := job.Approval
	if approval.GetLapsedApprover() == "" || job.Decision != nil {
		return nil
	}
	return e.host.Record(ctx, job.Permit.Header, event.Event{
		Kind:     event.ApprovalLapsed,
		Customer: approval.Customer,
		Facts:    event.Facts{"approval": approval.Id, "supervisor": approval.LapsedApprover},
	})
}
