package policy

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/interlock/interlock/internal/expr"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/skill"
	"github.com/interlock/interlock/internal/tool"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type handOver struct {
	name    string
	spec    HandOverSpec
	phrases []string
	when    *expr.Expr
}

// Admit returns the *outcome.Stop that keeps a skill, which may be nil, from running for a ticket.
func (p *Policy) Admit(h *pb.Header, state *pb.State, s *skill.Skill) error {
	for _, rule := range p.handOvers {
		if p.applies(rule, h, state) {
			return &outcome.Stop{Reason: outcome.HandOverRule, Cause: rule.name, Team: rule.spec.Team, Priority: rule.spec.Priority}
		}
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
func (p *Policy) Mentions(text string) []string {
	text = fold(text)
	var names []string
	for _, rule := range p.handOvers {
		if slices.ContainsFunc(rule.phrases, func(phrase string) bool { return strings.Contains(text, phrase) }) {
			names = append(names, rule.name)
		}
	}
	return names
}

// fold puts one space around each word, so that a phrase matches only whole words.
func fold(text string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		default:
			return ' '
		}
	}, norm.NFD.String(text))
	return " " + strings.Join(strings.Fields(plain), " ") + " "
}
