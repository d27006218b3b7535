// Package executor is the last stage: it checks each plan, parks the High ones for a supervisor, and performs each effect once.
//
// A job is a plan that is stored in the ledger. It moves like this:
//
//	added ─► simulated again ─► frozen ─► each write: attempt, call, result ─► ended
//	             │      ▲ approved
//	             ▼      │
//	              parked
//
// A parked job waits for a supervisor. A frozen job has its reads and effects fixed, and its once keys and budgets reserved.
// A write is an effect on another system, and is in doubt while nobody knows whether it happened.
//
// A job's whole state is in the ledger, and a message only prompts the executor to take the job as far as it can go.
// So a redelivery, a restart or a competing replica finds the work where it was left.
package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
	"github.com/interlock/interlock/services/executor/internal/writing"
)

type executor struct {
	host   *hosting.Host
	ledger *ledger.Ledger
	// readOnly makes the calls that change nothing, and starts none during a halt.
	readOnly tool.Caller
	// writer must be called only through sendUnlessHalted.
	writer *writing.Writer
	// decided tells sweep not to wait for its next round.
	decided chan struct{}
}

// Run is the executor service.
func Run(ctx context.Context, h *hosting.Host) error {
	jobs, err := openLedger(ctx, h.Config.Settings)
	if err != nil {
		return err
	}
	defer jobs.Close()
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

	e := &executor{host: h, ledger: jobs, readOnly: h.Halt.Guard(readers.Call), writer: writer, decided: make(chan struct{}, 1)}
	if err := jobs.BackfillApprovers(ctx, e.approverOf); err != nil {
		return fmt.Errorf("reading the approvals of an earlier release: %w", err)
	}
	return e.serve(ctx)
}

// serve takes new plans from the sandbox and wake-ups for jobs that are due, and answers questions, until ctx ends.
func (e *executor) serve(ctx context.Context) error {
	plans, plansErr := jobStage(e, bus.Execute, e.jobForPlan).Sources(ctx, e.host.Instance)
	wakes, wakesErr := jobStage(e, bus.Wake, e.jobForWake).Sources(ctx, e.host.Instance)
	err := errors.Join(
		plansErr,
		wakesErr,
		bus.Answer(ctx, e.host.Client, bus.Approvals, e.listApprovals),
		bus.Answer(ctx, e.host.Client, bus.Decisions, e.decide),
		bus.Answer(ctx, e.host.Client, bus.Remarks, e.addRemark),
		bus.Answer(ctx, e.host.Client, bus.Erasures+seal.Executor, e.erase),
		bus.Answer(ctx, e.host.Client, bus.Unsettled, e.listUnsettled),
		bus.Answer(ctx, e.host.Client, bus.Settlements, e.settle),
	)
	if err != nil {
		return fmt.Errorf("subscribing to the bus: %w", err)
	}
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	sweeper.Go(func() { e.sweep(ctx) })
	stage.Run(ctx, e.host.Instance, append(plans, wakes...)...)
	return nil
}

// advance takes a job as far as it can go, and returns it ended or parked.
func (e *executor) advance(ctx context.Context, tenant *compiled.Tenant, job *pb.Job) (*pb.Job, error) {
	key := keyOf(job)
	if job.Outcome == nil && job.Frozen == nil {
		var err error
		job, err = e.freezeOrPark(ctx, tenant, job)
		if stop, stopped := outcome.AsStop(err); stopped {
			job, err = e.ledger.Decline(ctx, key, stop) // returns the job frozen, if another replica froze it first
		}
		if err != nil {
			return nil, err
		}
	}
	if job.Outcome != nil || job.Frozen == nil {
		return job, nil
	}

	finished, err := e.execute(ctx, tenant, job)
	switch stop, stopped := outcome.AsStop(err); {
	case stopped:
		return e.ledger.Abort(ctx, key, stop)
	case errors.Is(err, ledger.ErrEnded): // by another replica, or by a customer's message
		return e.ledger.Job(ctx, key)
	case errors.Is(err, ledger.ErrNotFrozen):
		return nil, stage.ErrWait // the next try starts from the job as it now stands
	default:
		return finished, err
	}
}

func keyOf(job *pb.Job) ledger.Key { return ledger.KeyOf(job.GetPermit().GetHeader()) }
