package planner

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// learn returns the task that gets a new revision from the model, and has it simulated.
// by and description are empty unless a supervisor asked for the revision.
func (p *planner) learn(by, description string) task {
	return func(ctx context.Context, held lease) error {
		drafted, err := p.draft(ctx, held, description)
		if err != nil {
			return err
		}
		if err := p.changeWithLease(ctx, held, func(h *history) { h.add(drafted.revision(), by, drafted.fault) }); err != nil {
			return err
		}
		if drafted.fault == nil { // a draft with a fault has just been rejected
			return p.simulate(ctx, held)
		}
		return nil
	}
}

// simulate is the task that gets a verdict on the validated revision.
func (p *planner) simulate(ctx context.Context, held lease) error {
	return p.runTrial(ctx, held, pb.Validated, (*history).applyVerdict)
}

// recheck is the task that suspends the active revision, if it now completes none of its samples and fails on one.
func (p *planner) recheck(ctx context.Context, held lease) error {
	return p.runTrial(ctx, held, pb.Active, func(h *history, revision *pb.Revision, sealed seal.Verified[*pb.Verdict]) {
		if verdict := sealed.Message(); verdict.Completed == 0 && verdict.Failed > 0 {
			h.suspend(revision, "", "it keeps failing, even on the tickets that it once passed")
		}
	})
}

// A verdictHandler changes a history according to the sandbox's verdict on one of its revisions.
type verdictHandler func(*history, *pb.Revision, seal.Verified[*pb.Verdict])

// runTrial has the sandbox try the revision that is in a state. It ignores the verdict if the revision has left that state.
func (p *planner) runTrial(ctx context.Context, held lease, state string, handle verdictHandler) error {
	stored, err := p.host.Learned.History(ctx, held.tenant.Name, held.intent)
	if err != nil {
		return err
	}
	tried := stored.In(state)
	if tried == nil {
		return nil
	}
	trial := &pb.Trial{Tenant: stored.Tenant, Intent: held.intent, Source: tried.Source}
	verdict, err := bus.AskForProof[*pb.Verdict](ctx, p.host.Client, bus.Trials, trial)
	if err != nil {
		return fmt.Errorf("the sandbox could not try version %d: %w", tried.Number, err)
	}
	return p.changeWithLease(ctx, held, func(h *history) {
		revision := h.Revision(tried.Number)
		if revision.State() == state && verdict.Message().SkillVersion == revision.SkillVersion {
			handle(h, revision, verdict)
		}
	})
}
