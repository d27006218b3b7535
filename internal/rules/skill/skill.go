// Package skill compiles and interprets skills: short lists of steps, with conditions and no loops.
//
// The customer chooses which skill runs, so callers may assume of any compiled skill that:
//
//   - it names no unknown, Critical or lookup tool;
//   - what a customer wrote or picked reaches a write, or a read outside their own records,
//     only through a parameter that the operator marked untrusted, and reaches no reply but a confirmation;
//   - outside format 1, a Medium write that changes a record follows a confirmation that shows its arguments;
//   - every read and every requirement comes before the first write;
//   - the arguments of a High step don't depend on an earlier write.
package skill

import (
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Skill is a checked procedure. It is safe for concurrent use.
type Skill struct {
	Name   string
	Intent string
	// Version changes whenever the skill, or a tool or slot that it uses, changes its meaning.
	Version string
	// Tools lists every tool that the skill may call.
	Tools []*tool.Tool
	// AllowsUnasked is set in a folder of format 1. Unasked then lists the writes that can run with nobody's consent.
	AllowsUnasked bool
	Unasked       []*tool.Tool
	// At is where the skill was written.
	At yamlfile.Node

	needs []need
	steps []step
}

// NeedsCustomer reports whether the skill can run only for a verified requester.
func (s *Skill) NeedsCustomer() bool {
	for _, t := range s.Tools {
		if t.Scope == tool.Customer {
			return true
		}
	}
	return false
}

// NeedsConsent reports whether the skill may change a record, under the rule that nothing changes unasked.
func (s *Skill) NeedsConsent() bool {
	return !s.AllowsUnasked && slices.ContainsFunc(s.Tools, (*tool.Tool).NeedsConsent)
}

// Risk returns the highest declared level among the skill's tools.
func (s *Skill) Risk() tool.Risk {
	risk := tool.Low
	for _, t := range s.Tools {
		risk = max(risk, t.Risk)
	}
	return risk
}

// Literals yields the strings that are spelt out in the arguments of the operator's own tools.
func (s *Skill) Literals(yield func(*tool.Tool, string) bool) {
	for _, step := range s.steps {
		for _, arg := range yamlfile.Sorted(step.args) {
			for _, text := range arg.Literals {
				if !step.tool.Builtin() && !yield(step.tool, text) {
					return
				}
			}
		}
	}
}

// EndsEarly reports whether a call's step is a question for a slot or the `else` of a requirement.
func EndsEarly(step string) bool {
	return strings.HasPrefix(step, askPrefix) || strings.HasSuffix(step, elseSuffix)
}

const askPrefix, elseSuffix = "ask.", ".else"

// A Slot is what a skill knows of one of the tenant's slots.
type Slot struct {
	Type value.Type
	// Ask is the question for a customer who gave no value, or several.
	Ask Texts
}

type need struct {
	name       string
	slot       Slot
	optional   bool
	candidates *tool.Tool
}

type step struct {
	id   string
	when *expr.Expr
	tool *tool.Tool
	args map[string]*expr.Expr
	text templates
	asks bool
	// confirms makes the text a question that the customer must have said yes to.
	confirms bool
	require  *expr.Expr
	// When the requirement isn't met, otherwise runs in place of all later steps.
	// Without it, the ticket goes to this team.
	otherwise      *step
	team, priority string
}

// templates holds a text by language. A note for staff has the one key anyLanguage.
type templates map[string]*expr.Template

const anyLanguage = ""

// TicketScope holds the names that every skill and hand-over rule may use.
func TicketScope() expr.Scope {
	return expr.Scope{}.
		With("now", expr.Variable{Type: value.Timestamp}).
		With("today", expr.Variable{Type: value.Date}).
		With("ticket", expr.Variable{Fields: value.Fields{
			"text":       {Type: value.String, Untrusted: true},
			"position":   {Type: value.Int},
			"created_at": {Type: value.Timestamp},
		}})
}

// TicketValues binds the names of TicketScope. Time stands still at the ticket's arrival,
// so that every run of the skill for one ticket sees the same day.
func TicketValues(state *pb.State, zone *time.Location) expr.Values {
	now := state.GetArrival().GetReceivedAt().AsTime()
	vars := expr.Values{}
	vars.Set("now", now)
	vars.Set("today", value.Day(now.In(zone)))
	vars.Set("ticket", value.Row{
		"text":       state.GetUntrustedInput(),
		"position":   int64(state.GetArrival().GetPosition()),
		"created_at": state.GetArrival().GetCreatedAt().AsTime(),
	})
	return vars
}
