// Package skill compiles and interprets skills: short lists of steps, with conditions and no loops.
//
// A step calls a tool, checks a requirement (`require`), or asks the customer for a yes (`confirm`).
// A need is a slot that the skill must have before its first step, such as an order number. Its candidates are the
// customer's own possible values, listed by a tool. Compile checks a skill once, and Skill.Run runs it for one ticket.
//
// The customer chooses which skill runs, so callers may assume of any compiled skill that:
//
//   - it names no unknown, Critical or lookup tool;
//   - what a customer wrote or picked reaches a write, or a read outside their own records,
//     only through a parameter that the operator marked untrusted, and reaches no reply but a confirmation;
//   - unless the operator's folder has `format: 1`, a Medium write that changes a record follows a confirmation
//     that shows its arguments;
//   - every read and every requirement comes before the first write;
//   - the arguments of a High step don't depend on an earlier write.
package skill

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Skill is a checked procedure. It is safe for concurrent use.
type Skill struct {
	Name   string
	Intent string
	// Version changes whenever the skill, or a tool or slot that it uses, changes its meaning.
	Version string
	// Tools lists every tool that the skill may call.
	Tools []*tool.Tool
	// FirstFormat is set in a folder of format 1. UnconfirmedWrites then lists the writes that can run with nobody's consent.
	FirstFormat       bool
	UnconfirmedWrites []*tool.Tool
	// At is where the skill was written.
	At yamlfile.Node

	needs []need
	steps []step
}

// NeedsCustomer reports whether the skill can run only for a verified requester.
func (s *Skill) NeedsCustomer() bool {
	return slices.ContainsFunc(s.Tools, func(t *tool.Tool) bool { return t.Scope == tool.Customer })
}

// NeedsConsent reports whether the skill may change a record, under the rule that nothing changes unasked.
func (s *Skill) NeedsConsent() bool {
	return !s.FirstFormat && slices.ContainsFunc(s.Tools, (*tool.Tool).NeedsConsent)
}

// Risk returns the highest declared level among the skill's tools.
func (s *Skill) Risk() tool.Risk {
	risk := tool.Low
	for _, t := range s.Tools {
		risk = max(risk, t.Risk)
	}
	return risk
}

// Literals yields the string constants in the arguments of the operator's own tools.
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

// The steps that Interlock adds to a skill have ids such as "ask.order_id" and "order.else".
const (
	askPrefix  = "ask."
	elseSuffix = ".else"
)

// A Slot is what a skill knows of one of the tenant's slots.
type Slot struct {
	Type value.Type
	// Ask is the question for a customer who gave no value, or several.
	Ask Texts
}

// A need is a slot that a skill uses.
type need struct {
	name       string
	slot       Slot
	optional   bool
	candidates *tool.Tool // may be nil
}

// A step is a compiled StepSpec. It has no tool if it only confirms or checks a requirement.
type step struct {
	id   string
	when *expr.Expr
	tool *tool.Tool
	args map[string]*expr.Expr
	text templates
	// asks makes the text a question, which ends the run.
	asks bool
	// confirms makes the text a question that the customer must have said yes to.
	confirms bool
	require  *expr.Expr
	// otherwise runs in place of all later steps if the requirement isn't met, or the tool finds nothing.
	otherwise *step
	// team and priority are for the hand-over that happens instead if there is no otherwise.
	team, priority string
}

// templates holds a text by language. A note for staff has the one key anyLanguage.
type templates map[string]*expr.Template

const anyLanguage = ""
