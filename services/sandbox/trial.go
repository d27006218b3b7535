package sandbox

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// tryLearnedSkill simulates a learned skill on its intent's recent tickets. The planner gets only counts:
// what each ticket showed is about a customer, and goes to the audit log.
func (s sandbox) tryLearnedSkill(ctx context.Context, verified seal.Verified[*pb.Trial]) (*pb.Verdict, error) {
	trial := verified.Message()
	t := s.host.Config.Tenants[trial.Tenant]
	if t == nil {
		return nil, fmt.Errorf("the sandbox has no tenant %q", trial.Tenant)
	}
	candidate, err := learned.Compile(t, trial.Intent, trial.Source)
	if err != nil {
		return nil, err
	}
	samples, err := s.host.Learned.Samples(ctx, t.Name, trial.Intent)
	if err != nil {
		return nil, err
	}
	verdict := &pb.Verdict{Tenant: t.Name, SkillVersion: candidate.Version, Tickets: uint32(len(samples))}
	for _, sample := range samples {
		sample.Header.ConversationId = "" // with nobody to ask for a yes, the skill runs to its end
		result, err := plansim.DryRun(ctx, &t.WithSkill(candidate).Rulebook, sample, s.readOnly)
		if err != nil {
			return nil, withoutDetails(err)
		}
		o, h := result.Outcome, sample.Header
		if reason := outcome.Reason(o.Reason); reason == outcome.StepFailed || reason == outcome.Critical {
			verdict.Failed++
		} else if result.Completed() && o.Skill == candidate.Name {
			verdict.Completed++
		}
		h.Skill, h.SkillVersion = candidate.Name, candidate.Version
		tried := event.Event{
			Kind: event.SkillTried, Reason: outcome.Reason(o.Reason), Facts: event.Facts{"is_simulation": "true", "would_be": o.Status},
			Customer: result.Simulation.GetCustomer(), Personal: event.Personal{"detail": o.Detail, "predicted": result.Simulation},
		}
		if err := s.host.Record(ctx, h, tried); err != nil {
			return nil, err
		}
	}
	return verdict, nil
}
