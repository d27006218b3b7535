package policy

import (
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Allow returns the *outcome.Stop that keeps a skill from running for a ticket, or nil if it may run.
// The skill is nil if the intent has none.
func (p *Policy) Allow(h *pb.Header, state *pb.State, s *skill.Skill) error {
	if err := p.HandOver(h, state); err != nil {
		return err
	}
	arrival := state.GetArrival()
	ageOnArrival := arrival.GetReceivedAt().AsTime().Sub(arrival.GetCreatedAt().AsTime())
	switch {
	case p.maxAge > 0 && ageOnArrival > p.maxAge:
		return &outcome.Stop{Reason: outcome.TooOld}
	case state.GetDoubt() != "":
		return &outcome.Stop{Reason: outcome.UnclearIntent, Cause: state.GetDoubt()}
	case s == nil:
		return &outcome.Stop{Reason: outcome.NoSkill}
	case state.GetLocale() == "":
		return &outcome.Stop{Reason: outcome.NoLanguage}
	}
	for _, t := range s.Tools {
		if p.tools.Risk(t.Name) == tool.Critical {
			return &outcome.Stop{Reason: outcome.Critical, Cause: t.Name}
		}
	}
	if s.NeedsCustomer() && h.GetRequester().GetVerified() == "" {
		return &outcome.Stop{Reason: outcome.Unverified}
	}
	return nil
}
