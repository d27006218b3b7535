package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/base/fault"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// dispatch returns the result of a write, which it sends unless the ledger has that result already.
// The ledger stores the attempt before anything is sent, so a crash leaves a write that is known to be in doubt.
func (x *execution) dispatch(ctx context.Context, call tool.Call, effect *pb.Effect) (*pb.WriteResult, error) {
	ruling := x.tenant.Policy.Judge(call)

	// The lease is the attempt's deadline. It is fixed first, so a process that is paused and wakes after it sends nothing.
	// A shutdown doesn't cancel the attempt, since that would leave the write in doubt.
	lease := time.Now().Add(limit.Grace + call.Tool.Timeout)
	leased, cancel := context.WithDeadline(context.WithoutCancel(ctx), lease)
	defer cancel()

	fault.Point(fault.BeforeAttempt, call.Ticket)
	write, begun, err := x.ledger.BeginAttempt(ctx, keyOf(x.job), ledger.WriteAttempt{
		Effect:       effect,
		OnceKey:      ruling.OnceKey,
		Lease:        lease,
		RepeatWithin: call.Tool.RepeatWithin,
	})
	switch {
	case err != nil:
		return nil, err
	case write.Result != nil:
		return write.Result, nil
	case !begun && time.Now().Before(write.LeaseUntil.AsTime()):
		return nil, stage.ErrWait // whoever began the write may yet record its result
	case !begun:
		return nil, outcome.Stopf(outcome.UnknownResult, "an earlier attempt never reported back, and another could repeat it")
	}

	fault.Point(fault.AfterAttempt, call.Ticket)
	result, err := x.sendUnlessHalted(leased, call)
	fault.Point(fault.AfterCall, call.Ticket)

	_, notApplied := errors.AsType[*backend.NotApplied](err)
	switch {
	case err == nil:
		return x.storeResult(ctx, call, effect, result, ruling)
	case notApplied:
		return x.withdrawAttempt(ctx, effect, err)
	case x.isGone(ctx):
		return nil, ledger.ErrOtherAttempt
	case call.Tool.RepeatWithin == 0:
		return nil, outcome.Stopf(outcome.UnknownResult, "%v", err)
	default:
		return nil, err // the back end recognises a repeat, so the stage may try again
	}
}

func (e *executor) sendUnlessHalted(ctx context.Context, call tool.Call) (*pb.WriteResult, error) {
	leave, err := e.host.Halt.Enter(&call)
	if err != nil {
		return nil, &backend.NotApplied{Err: err}
	}
	defer leave()
	return e.writer.Write(ctx, call)
}

// storeResult puts the back end's answer in the ledger, even during a shutdown.
func (x *execution) storeResult(
	ctx context.Context, call tool.Call, effect *pb.Effect, result *pb.WriteResult, ruling policy.Ruling,
) (*pb.WriteResult, error) {
	late, err := x.ledger.RecordResult(context.WithoutCancel(ctx), keyOf(x.job), call.Step, result, ruling, x.auditLate(ctx, effect))
	fault.Point(fault.AfterResult, call.Ticket)
	if err != nil {
		return nil, err
	}
	if late != nil {
		return nil, stopAfter(late)
	}
	return result, nil
}

// withdrawAttempt tells the ledger, even during a shutdown, that an attempt changed nothing.
// A refusal becomes the write's result only if no other attempt is in doubt.
func (x *execution) withdrawAttempt(ctx context.Context, effect *pb.Effect, cause error) (*pb.WriteResult, error) {
	failure := ""
	if refusal, refused := outcome.AsStop(cause); refused {
		failure = refusal.Cause
		cause = fmt.Errorf("step %s was refused after an attempt whose result is unknown", effect.Step)
	}
	result, late, err := x.ledger.WithdrawAttempt(context.WithoutCancel(ctx), keyOf(x.job), effect.Step, failure, x.auditLate(ctx, effect))
	switch {
	case err != nil:
		return nil, errors.Join(cause, err)
	case late != nil:
		return nil, stopAfter(late)
	case result == nil:
		return nil, cause
	default:
		return result, nil
	}
}
