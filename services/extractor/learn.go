package extractor

import (
	"context"
	"time"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// plannerPoll is how often a waiting ticket looks at its intent's history.
const plannerPoll = 100 * time.Millisecond

// pickSkill names the intent's active skill in the header, if it has one.
func (e *extractor) pickSkill(ctx context.Context, t *compiled.Tenant, r *pb.Request) error {
	t, err := e.host.Learned.WithActive(ctx, t, r.Header.Intent)
	if err != nil {
		return err
	}
	r.Header.Skill, r.Header.SkillVersion = "", ""
	if s := t.Active[r.Header.Intent]; s != nil {
		r.Header.Skill, r.Header.SkillVersion = s.Name, s.Version
	}
	return nil
}

// wantsPlanner reports whether a request should pass through the learn queue: either it lacks nothing
// but a skill, or it can serve as a sample for a new revision that waits to be tried.
func (e *extractor) wantsPlanner(ctx context.Context, t *compiled.Tenant, r *pb.Request) (bool, error) {
	stop, _ := outcome.AsStop(t.Policy.Allow(r.Header, r.State, nil))
	lacksOnlyASkill := stop.Reason == outcome.NoSkill && r.State.Locale != ""
	if e.host.Config.Planner == nil || !t.Learnable(r.Header.Intent) || !lacksOnlyASkill {
		return false, nil
	}
	if r.Header.Skill == "" {
		return true, nil
	}
	history, err := e.host.Learned.History(ctx, t.Name, r.Header.Intent)
	return history.In(pb.Validated) != nil, err
}

// awaitSkill holds a ticket for as long as the planner works on its intent.
func (e *extractor) awaitSkill(ctx context.Context, d *stage.Delivery[*pb.Unskilled]) (bus.Message, error) {
	tenant := e.host.Config.Tenants[d.Header.Tenant]
	request := &pb.Request{Header: d.Header, State: d.Message().GetState()}
	history, err := e.askPlanner(ctx, request)
	if err != nil {
		return nil, err
	}
	for history.Busy() && !e.host.Halt.Stops(tenant.Name) {
		time.Sleep(plannerPoll)
		history, err = e.host.Learned.History(ctx, tenant.Name, d.Header.Intent)
		if err != nil {
			return nil, err
		}
	}
	if e.host.Halt.Stops(tenant.Name) {
		return nil, halt.ErrHalted
	}
	if err := e.pickSkill(ctx, tenant, request); err != nil {
		return nil, err
	}
	if d.Header.Skill == "" {
		return nil, &outcome.Stop{Reason: outcome.NoSkill, Cause: learned.WhyNoSkill(history)}
	}
	return request, nil
}

// askPlanner keeps the request as a sample for the sandbox, and asks the planner for a skill unless it is already at work.
// The planner is told only the intent's name.
func (e *extractor) askPlanner(ctx context.Context, r *pb.Request) (*pb.SkillHistory, error) {
	e.sampling.Lock()
	defer e.sampling.Unlock()
	history, err := e.host.Learned.History(ctx, r.Header.Tenant, r.Header.Intent)
	if err != nil {
		return nil, err
	}
	if err := e.host.Learned.KeepSample(ctx, r, !history.Busy()); err != nil {
		return nil, err
	}
	if history.Busy() {
		return history, nil
	}
	return bus.Ask[*pb.SkillHistory](ctx, e.host.Client, bus.Wanted, &pb.Wanted{Tenant: r.Header.Tenant, Intent: r.Header.Intent})
}

// withoutPlanner gives up on the planner. A ticket that already has a skill goes on to risk.
func withoutPlanner(_ context.Context, d *stage.Delivery[*pb.Unskilled], why *outcome.Stop) (bus.Message, error) {
	if d.Header.Skill == "" {
		return nil, outcome.Stopf(outcome.NoSkill, "the planner could not be asked %s", why.Cause)
	}
	return &pb.Request{Header: d.Header, State: d.Message().GetState()}, nil
}
