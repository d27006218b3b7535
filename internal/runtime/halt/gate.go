package halt

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrHalted is the result of a call that was not started, and may be tried again after the resume.
var ErrHalted = errors.New("halted")

// Enter registers a tool call as in flight, unless a halt covers it. It also sets the call's Gate, so that a halt
// which comes while the call waits for a connection still stops it. Call leave when the call has returned.
func (w *Watch) Enter(call *tool.Call) (leave func(), err error) { return w.enter(call, false) }

func (w *Watch) enter(call *tool.Call, harmless bool) (leave func(), err error) {
	entry := &pb.CallInFlight{Tenant: call.Tenant, TicketId: call.Ticket, Tool: call.Tool.Name, Harmless: harmless}
	w.mu.Lock()
	defer w.mu.Unlock()
	call.Gate = func() error { return w.gate(entry.Tenant, entry.Tool) }
	if err := call.Gate(); err != nil {
		return nil, err
	}
	w.inFlight[entry] = true
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.inFlight, entry)
	}, nil
}

// gate makes a call wait out a halt of its tenant. A ticket that needs a halted tool goes to a person instead,
// because by waiting it would hold up the tenant's other tickets.
func (w *Watch) gate(tenant, tool string) error {
	if w.Stops(tenant) {
		return ErrHalted
	}
	if narrow := *w.narrow.Load(); narrow[ScopeOf("", tool)] || narrow[ScopeOf(tenant, tool)] {
		return outcome.Stopf(outcome.ToolHalted, "%s is halted", tool)
	}
	return nil
}

// Guard wraps a Caller that changes nothing, so that it starts no call during a halt.
func (w *Watch) Guard(next tool.Caller) tool.Caller {
	return func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		leave, err := w.enter(&call, true)
		if err != nil {
			return nil, err
		}
		defer leave()
		return next(ctx, call)
	}
}

// InFlight lists the calls that have started and not yet returned.
func (w *Watch) InFlight() []*pb.CallInFlight {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.inFlight))
}
