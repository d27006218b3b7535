// Package policy decides what may run, from a tenant's policy.yaml. Its functions are pure, and risk, the sandbox
// and the executor all ask the same ones.
//
// Allow decides whether a skill may run for a ticket, and Judge gives a Ruling, which is the risk level of one call.
// A policy has three kinds of entry. A rule raises the level of a tool's calls. A budget raises it once a total is passed.
// A hand-over rule sends a ticket to a person, whatever it asks for.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/rules/expr"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A Policy is one tenant's checked policy.yaml.
type Policy struct {
	Version        string
	ApprovalExpiry time.Duration

	tools     tool.Catalog
	zone      *time.Location
	maxAge    time.Duration
	rules     []rule
	budgets   []*Budget
	handOvers []handOver
}

type rule struct {
	name string
	tool *tool.Tool
	when *expr.Expr
	risk tool.Risk
}

// A Ruling is the risk level of one call, and what the ledger must reserve for it.
type Ruling struct {
	Risk tool.Risk
	// Grounds say why the level is High or above.
	Grounds []string
	// OnceKey is the same for calls that must not both happen, and empty if the tool has no `once`.
	OnceKey string
	Charges []Charge
}

// Raise lifts the ruling to at least the given level. From High up, the formatted text is added to its grounds.
func (r *Ruling) Raise(to tool.Risk, format string, args ...any) {
	r.Risk = max(r.Risk, to)
	if to >= tool.High {
		r.Grounds = append(r.Grounds, fmt.Sprintf(format, args...))
	}
}

// Refusal returns the Stop for a Critical ruling, and nil for any other.
func (r *Ruling) Refusal() error {
	if r.Risk < tool.Critical {
		return nil
	}
	return outcome.Stopf(outcome.Critical, "%s", strings.Join(r.Grounds, "; "))
}

// Judge returns the ruling on one call. A rule that can't be evaluated counts as met.
func (p *Policy) Judge(call tool.Call) Ruling {
	name := call.Tool.Name
	declared := p.tools.Risk(name)
	ruling := Ruling{OnceKey: onceKey(call)}
	ruling.Raise(declared, "%s is %s", name, declared)

	vars := expr.Values{}
	vars.Set("args", call.Args)
	for _, rule := range p.rules {
		if rule.tool != call.Tool {
			continue
		}
		if met, err := rule.when.Holds(vars); met || err != nil {
			ruling.Raise(rule.risk, "rule %s makes %s %s", rule.name, name, rule.risk)
		}
	}
	for _, budget := range p.budgets {
		budget.charge(&ruling, call)
	}
	return ruling
}

// onceKey returns a digest of the tool's name and its `once` arguments.
// It leaves out the customer, since two customers may share a record.
func onceKey(call tool.Call) string {
	if len(call.Tool.Once) == 0 {
		return ""
	}
	key := fmt.Appendf(nil, "%q", call.Tool.Name)
	for _, name := range call.Tool.Once {
		key = fmt.Appendf(key, "%q", call.Tool.Params[name].Type.Text(call.Args[name]))
	}
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:])
}
