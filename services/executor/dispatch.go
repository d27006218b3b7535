package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/base/fault"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// dispatch returns the result of a write, which it makes unless the ledger has that already.
// The intent is durable before anything is sent, so a crash leaves a write known to be in doubt.
func (e *executor) dispatch(ctx context.Context, key ledger.Key, call tool.Call, effect *pb.Effect) (*pb.WriteResult, error) {
	// The lease is fixed first, so a process that is paused and wakes after it sends nothing.
	// Nothing else ends an attempt: to break one off for a restart would leave it in doubt.
	lease := time.Now().Add(limit.Grace + call.Tool.Timeout)
	leased, cancel := context.WithDeadline(context.WithoutCancel(ctx), lease)
	defer cancel()

	fault.Point(fault.BeforeIntent, call.Ticket)
	write, begun, err := e.ledger.Begin(ctx, key, effect, lease, call.Tool.RepeatWithin)
	switch {
	case err != nil || write.Result != nil:
		return write.GetResult(), err
	case !begun && time.Now().Before(write.LeaseUntil.AsTime()):
		return nil, stage.ErrWait // whoever began it may yet record its result
	case !begun:
		return nil, outcome.Stopf(outcome.UnknownResult, "an earlier attempt never reported back, and another could repeat it")
	}
	fault.Point(fault.AfterIntent, call.Ticket)
	result, err := e.attempt(leased, call)
	fault.Point(fault.AfterCall, call.Ticket)

	// What was learnt is worth storing even while the process stops.
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), limit.BusTimeout)
	defer cancel()
	if _, harmless := errors.AsType[*backend.NotApplied](err); harmless {
		return e.withdraw(ctx, key, call.Step, err)
	}
	if err != nil && call.Tool.RepeatWithin == 0 {
		return nil, outcome.Stopf(outcome.UnknownResult, "%v", err)
	}
	if err == nil {
		err = e.ledger.Record(ctx, key, call.Step, result)
		fault.Point(fault.AfterResult, call.Ticket)
	}
	return result, err
}

func (e *executor) attempt(ctx context.Context, call tool.Call) (*pb.WriteResult, error) {
	leave, err := e.host.Halt.Enter(&call)
	if err != nil {
		return nil, &backend.NotApplied{Err: err}
	}
	defer leave()
	return e.writer.Write(ctx, call)
}

// withdraw takes back an attempt that changed nothing. A refusal is the write's result only if no other attempt is in doubt.
func (e *executor) withdraw(ctx context.Context, key ledger.Key, step string, cause error) (*pb.WriteResult, error) {
	failure := ""
	if stop, refused := outcome.AsStop(cause); refused {
		failure, cause = stop.Cause, fmt.Errorf("step %s was refused after an attempt whose result is unknown", step)
	}
	result, err := e.ledger.Withdraw(ctx, key, step, failure)
	if result == nil {
		return nil, errors.Join(cause, err)
	}
	return result, err
}
