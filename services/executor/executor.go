// Package executor checks each plan, parks the High ones for a supervisor, and performs each effect once.
//
// A job's whole state is in the ledger, and a message only prompts the executor to take the job
// as far as it can go. So a redelivery, a crash or a competing replica finds the work where it was left.
package executor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
	"github.com/interlock/interlock/services/executor/internal/writing"
)

type executor struct {
	host   *hosting.Host
	ledger *ledger.Ledger
	// harmless starts nothing during a halt, and dispatch guards the writer in the same way.
	harmless tool.Caller
	writer   *writing.Writer
	// decided tells the sweeper not to wait for its next round.
	decided chan struct{}
}

// Run is the executor service.
func Run(ctx context.Context, h *hosting.Host) error {
	book, err := openLedger(ctx, h.Config.Settings)
	if err != nil {
		return err
	}
	defer book.Close()
	readers, err := connections.OpenAllReadOnly(ctx, h.Config)
	if err != nil {
		return err
	}
	defer readers.Close()
	writer, err := writing.Open(h.Config)
	if err != nil {
		return err
	}
	defer writer.Close()
	e := &executor{h, book, h.Halt.Guard(readers.Call), writer, make(chan struct{}, 1)}
	if err := book.NameApprovers(ctx, e.approver); err != nil {
		return fmt.Errorf("reading the approvals of an earlier release: %w", err)
	}

	plans, planErr := jobStage(e, bus.Execute, e.admit).Sources(ctx, h.Instance)
	wakes, wakeErr := jobStage(e, bus.Wake, e.woken).Sources(ctx, h.Instance)
	if err := errors.Join(planErr, wakeErr,
		bus.Answer(ctx, h.Client, bus.Approvals, e.list), bus.Answer(ctx, h.Client, bus.Decisions, e.decide),
		bus.Answer(ctx, h.Client, bus.Remarks, e.remark), bus.Answer(ctx, h.Client, bus.Erasures+seal.Executor, e.erase),
		bus.Answer(ctx, h.Client, bus.Unsettled, e.listUnsettled), bus.Answer(ctx, h.Client, bus.Settlements, e.settle),
	); err != nil {
		return err
	}
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	sweeper.Go(func() { e.sweep(ctx) })
	stage.Run(ctx, h.Instance, append(plans, wakes...)...)
	return nil
}

// jobStage is the stage for a kind of message, given how to find the job that one stands for.
func jobStage[In bus.Message](e *executor, queue bus.Queue, find func(context.Context, *stage.Delivery[In]) (*pb.Job, error)) stage.Stage[In] {
	return stage.Stage[In]{
		Queue:     queue,
		AnyConfig: true, // claim decides, since it depends on how far the job has come
		Handle: func(ctx context.Context, d *stage.Delivery[In]) (bus.Message, error) {
			t, err := e.host.Tenant(ctx, d.Header)
			if err != nil {
				return nil, err
			}
			job, err := find(ctx, d)
			if err == nil {
				job, err = e.advance(ctx, t, job)
			}
			if errors.Is(err, errJobGone) {
				return nil, nil
			}
			if err == nil {
				e.tellPlanner(ctx, t, job)
				err = e.announce(ctx, job)
			}
			return report(d, job, err)
		},
		GiveUp: func(ctx context.Context, d *stage.Delivery[In], why *outcome.Stop) (bus.Message, error) {
			job, err := find(ctx, d)
			if err == nil {
				job, err = e.ledger.Abort(ctx, keyOf(job), why)
			}
			return report(d, job, err)
		},
	}
}

func keyOf(job *pb.Job) ledger.Key { return ledger.KeyOf(job.GetPermit().GetHeader()) }

// admit takes a plan only with risk's permit for that very ticket, and only the first time.
func (e *executor) admit(ctx context.Context, d *stage.Delivery[*pb.Plan]) (*pb.Job, error) {
	permit, err := seal.Open[*pb.Permit](e.host.Keys, d.Message().GetPermit())
	switch {
	case err != nil:
		return nil, stage.Refusef("the plan has no valid permit: %w", err)
	case !proto.Equal(permit.Message().GetHeader(), d.Header):
		return nil, stage.Refusef("the permit is for another ticket, requester or skill")
	case d.Header.GetMode() != pb.Mode_MODE_LIVE:
		return nil, stage.Refusef("the plan is only a simulation")
	}
	job, err := e.ledger.Admit(ctx, &pb.Job{Permit: permit.Message(), Simulation: d.Message().GetSimulation(), BusSequence: d.Sequence})
	if err != nil {
		return nil, err
	}
	// Ingest lets an id through again only if the bus has lost its records, and the ledger has outlived them.
	first, this := job.Permit, permit.Message()
	sameArrival := proto.Equal(first.GetState().GetArrival().GetReceivedAt(), this.GetState().GetArrival().GetReceivedAt())
	switch {
	case sameArrival && job.BusSequence != d.Sequence && job.Simulation.GetRunId() == d.Message().GetSimulation().GetRunId():
		return nil, &stage.Refusal{Reason: outcome.Replayed, Cause: errors.New("the ticket already has a plan")}
	case !proto.Equal(first.Header.GetRequester(), this.Header.GetRequester()) || first.GetState().GetUntrustedInput() != this.GetState().GetUntrustedInput():
		return nil, &outcome.Stop{Reason: outcome.IDReused}
	case first.Header.GetAttempt() != this.Header.Attempt:
		return nil, outcome.Stopf(outcome.AlreadyEnded, "the ledger holds another attempt at it")
	default:
		return job, nil
	}
}

func (e *executor) woken(ctx context.Context, d *stage.Delivery[*pb.Wake]) (*pb.Job, error) {
	if !d.By(seal.Executor) {
		return e.restored(ctx, d.Header, d.Message().Reason)
	}
	job, err := e.ledger.Job(ctx, ledger.KeyOf(d.Header))
	if errors.Is(err, ledger.ErrOtherAttempt) {
		return nil, &outcome.Stop{Reason: outcome.AlreadyEnded}
	}
	return job, err
}

// advance returns the job ended, or waiting for a supervisor.
func (e *executor) advance(ctx context.Context, t *compiled.Tenant, job *pb.Job) (_ *pb.Job, err error) {
	key := keyOf(job)
	if job.Outcome == nil && job.Frozen == nil {
		job, err = e.claim(ctx, t, job)
		if stop, ok := outcome.AsStop(err); ok {
			job, err = e.ledger.Decline(ctx, key, stop)
		}
	}
	if err != nil || job.Outcome != nil || job.Frozen == nil {
		return job, err
	}
	ending, err := e.perform(ctx, t, job)
	if err == nil {
		job, err = e.ledger.Finish(ctx, key, ending)
	}
	switch stop, stopped := outcome.AsStop(err); {
	case stopped:
		return e.ledger.Abort(ctx, key, stop)
	case errors.Is(err, ledger.ErrEnded):
		return e.ledger.Job(ctx, key)
	case errors.Is(err, ledger.ErrUnclaimed):
		return nil, stage.ErrWait // the next try starts from the job as it now stands
	default:
		return job, err
	}
}

func report[In bus.Message](d *stage.Delivery[In], job *pb.Job, err error) (bus.Message, error) {
	if err != nil {
		return nil, err
	}
	o := job.Outcome
	if a := job.Approval; o == nil {
		o = outcome.Stopf(outcome.NeedsApproval, "%s", strings.Join(a.GetGrounds(), "; ")).Outcome(outcome.AwaitingApproval)
		o.ApprovalId = &a.Id
		d.Note(requested(a))
	} else if o.Status == outcome.Escalated && o.Reason != string(outcome.HandedOver) {
		d.Note(event.Stop(&outcome.Stop{Reason: outcome.Reason(o.Reason), Cause: o.Detail}))
	}
	return &pb.Result{Header: job.Permit.Header, Outcome: o, FromLedger: true, State: job.Permit.State, Reads: job.Simulation.GetReads()}, nil
}

func requested(a *pb.Approval) event.Event {
	return event.Event{
		Kind: event.ApprovalRequested, Customer: a.Customer,
		Facts:    event.Facts{"approval": a.Id, "grounds": strings.Join(a.Grounds, "; "), "expires_at": a.ExpiresAt.AsTime().Format(time.RFC3339)},
		Personal: event.Personal{"plan": &pb.Simulation{Effects: a.Effects}},
	}
}
