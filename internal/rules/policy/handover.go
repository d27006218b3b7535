package policy

import (
	"slices"

	"github.com/interlock/interlock/internal/base/phrase"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A handOver is a compiled hand-over rule.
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

// applies reports whether a ticket meets every condition of a rule. A `when` that can't be evaluated counts as met.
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
// The extractor calls it and passes the names on, so that later stages needn't read the text.
func (p *Policy) Mentions(text string) (names []string) {
	folded := phrase.Fold(text)
	for _, rule := range p.handOvers {
		if rule.phrases.In(folded) {
			names = append(names, rule.name)
		}
	}
	return names
}
