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
	if r.Header.Skill, r.Header.SkillVersion = "", ""; t.Active[r.Header.Intent] != nil {
		s := t.Active[r.Header.Intent]
		r.Header.Skill, r.Header.SkillVersion = s.Name, s.Version
	}
	return nil
}

// wantsPlanner reports whether a request lacks nothing but a skill, or can serve to try a new version of one.
func (e *extractor) wantsPlanner(ctx context.Context, t *compiled.Tenant, r *pb.Request) (bool, error) {
	stop, _ := outcome.AsStop(t.Policy.Allow(r.Header, r.State, nil))
	if e.host.Config.Planner == nil || !t.Learnable(r.Header.Intent) || stop.Reason != outcome.NoSkill || r.State.Locale == "" {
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
	t, request := e.host.Config.Tenants[d.Header.Tenant], &pb.Request{Header: d.Header, State: d.Message().GetState()}
	history, err := e.prompt(ctx, request)
	for err == nil && history.Busy() && !e.host.Halt.Stops(t.Name) {
		time.Sleep(plannerPoll)
		history, err = e.host.Learned.History(ctx, t.Name, d.Header.Intent)
	}
	if err == nil && e.host.Halt.Stops(t.Name) {
		err = halt.ErrHalted
	}
	if err == nil {
		err = e.pickSkill(ctx, t, request)
	}
	if err == nil && d.Header.Skill == "" {
		err = &outcome.Stop{Reason: outcome.NoSkill, Cause: learned.Standing(history)}
	}
	return request, err
}

// prompt keeps the ticket for the sandbox, and gives the planner its intent and nothing more.
func (e *extractor) prompt(ctx context.Context, r *pb.Request) (*pb.SkillHistory, error) {
	e.sampling.Lock()
	defer e.sampling.Unlock()
	history, err := e.host.Learned.History(ctx, r.Header.Tenant, r.Header.Intent)
	if err == nil {
		err = e.host.Learned.Sample(ctx, r, !history.Busy())
	}
	if err != nil || history.Busy() {
		return history, err
	}
	return bus.Ask[*pb.SkillHistory](ctx, e.host.Client, bus.Wanted, &pb.Wanted{Tenant: r.Header.Tenant, Intent: r.Header.Intent})
}

// withoutPlanner lets a ticket go on if it has a skill already.
func withoutPlanner(_ context.Context, d *stage.Delivery[*pb.Unskilled], why *outcome.Stop) (bus.Message, error) {
	if d.Header.Skill == "" {
		return nil, outcome.Stopf(outcome.NoSkill, "the planner could not be asked %s", why.Cause)
	}
	return &pb.Request{Header: d.Header, State: d.Message().GetState()}, nil
}
