package executor

import (
	"context"
	"errors"
	"strings"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// A jobHandler handles the messages of one queue, each of which stands for a job.
type jobHandler[In bus.Message] struct {
	*executor
	findJob func(context.Context, *stage.Delivery[In]) (*pb.Job, error)
}

func jobStage[In bus.Message](
	e *executor, queue bus.Queue, findJob func(context.Context, *stage.Delivery[In]) (*pb.Job, error),
) stage.Stage[In] {
	handler := jobHandler[In]{executor: e, findJob: findJob}
	return stage.Stage[In]{
		Queue:     queue,
		Handle:    handler.handle,
		GiveUp:    handler.giveUp,
		AnyConfig: true, // freezeOrPark checks the configuration, since what matters depends on how far the job has come
	}
}

// handle advances a message's job, and returns the result for ingest.
func (h jobHandler[In]) handle(ctx context.Context, d *stage.Delivery[In]) (bus.Message, error) {
	tenant, err := h.host.Tenant(ctx, d.Header)
	if err != nil {
		return nil, err
	}
	job, err := h.findJob(ctx, d)
	if err != nil {
		return nil, err
	}
	job, err = h.advance(ctx, tenant, job)
	if errors.Is(err, ledger.ErrOtherAttempt) { // the job was erased or replaced meanwhile, so there is no outcome left to report
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	h.tellPlanner(ctx, tenant, job)
	if err := h.announce(ctx, job); err != nil {
		return nil, err
	}
	return report(d, job), nil
}

// giveUp ends the job of a message that keeps failing, with an outcome that says which writes happened.
func (h jobHandler[In]) giveUp(ctx context.Context, d *stage.Delivery[In], why *outcome.Stop) (bus.Message, error) {
	job, err := h.findJob(ctx, d)
	if err != nil {
		return nil, err
	}
	job, err = h.ledger.Abort(ctx, keyOf(job), why)
	if err != nil {
		return nil, err
	}
	return report(d, job), nil
}

// report returns the result of a job that is ended or parked, and notes the audit event that explains it.
func report[In bus.Message](d *stage.Delivery[In], job *pb.Job) *pb.Result {
	o := job.Outcome
	switch {
	case o == nil:
		grounds := strings.Join(job.Approval.GetGrounds(), "; ")
		o = outcome.Stopf(outcome.NeedsApproval, "%s", grounds).Outcome(outcome.AwaitingApproval)
		o.ApprovalId = &job.Approval.Id
		d.Note(requestedEvent(job.Approval))
	case o.Status == outcome.Escalated && o.Reason != string(outcome.HandedOver):
		d.Note(event.Stop(&outcome.Stop{Reason: outcome.Reason(o.Reason), Cause: o.Detail}))
	}
	return &pb.Result{
		Header:     job.Permit.Header,
		Outcome:    o,
		FromLedger: true,
		State:      job.Permit.State,
		Reads:      job.Simulation.GetReads(),
	}
}
