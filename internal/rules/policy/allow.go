package policy

import (
	"slices"

	"github.com/interlock/interlock/internal/base/phrase"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type handOver struct {
	name    string
	spec    HandOverSpec
	phrases phrase.Index
	when    *expr.Expr
}

// HandOver returns the *outcome.Stop for a ticket that a person must get, whatever it asks for.
func (p *Policy) HandOver(h *pb.Header, state *pb.State) error {
	for _, rule := range p.handOvers {
		if p.applies(rule, h, state) {
			return &outcome.Stop{Reason: outcome.HandOverRule, Cause: rule.name, Team: rule.spec.Team, Priority: rule.spec.Priority}
		}
	}
	if state.GetWantsPerson() {
		return &outcome.Stop{Reason: outcome.AskedForPerson}
	}
	return nil
}

// Allow returns the *outcome.Stop that keeps a skill, which may be nil, from running for a ticket.
func (p *Policy) Allow(h *pb.Header, state *pb.State, s *skill.Skill) error {
	if err := p.HandOver(h, state); err != nil {
		return err
	}
	arrival := state.GetArrival()
	switch {
	case p.maxAge > 0 && arrival.GetReceivedAt().AsTime().Sub(arrival.GetCreatedAt().AsTime()) > p.maxAge:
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

func (p *Policy) applies(rule handOver, h *pb.Header, state *pb.State) bool {
	if len(rule.phrases) > 0 && !slices.Contains(state.GetMentions(), rule.name) {
		return false
	}
	if len(rule.spec.Intents) > 0 && !slices.Contains(rule.spec.Intents, h.GetIntent()) {
		return false
	}
	met, err := rule.when.Holds(skill.TicketValues(state, p.zone))
	return met || err != nil
}

// Mentions names the hand-over rules whose phrases are in text, whatever its case and accents.
func (p *Policy) Mentions(text string) (names []string) {
	folded := phrase.Fold(text)
	for _, rule := range p.handOvers {
		if rule.phrases.In(folded) {
			names = append(names, rule.name)
		}
	}
	return names
}
