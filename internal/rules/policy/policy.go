// Package policy decides what may run. Its functions are pure, and risk, the sandbox
// and the executor all ask the same ones.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/money"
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

// A Budget limits a total over a sliding window. The ledger keeps the totals.
type Budget struct {
	Name   string
	Window time.Duration
	// Max counts calls or, if Currency is set, its smallest unit.
	Max      int64
	Currency string
	// Risk is the level of a call that goes over.
	Risk tool.Risk

	perCustomer bool
	amounts     map[*tool.Tool]string // each tool's money parameter, or "" to count calls
}

// A Charge is what one call takes from one budget.
type Charge struct {
	Budget *Budget
	// Customer is empty if the budget is the whole tenant's.
	Customer string
	Amount   int64
}

// A Ruling is the level of one call, and what it must reserve.
type Ruling struct {
	Risk tool.Risk
	// Grounds say why the level is High or above.
	Grounds []string
	// OnceKey is the same for calls that must not both happen, and empty if there are none.
	OnceKey string
	Charges []Charge
}

// Raise lifts the ruling to at least the given level.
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

// Judge rules on one call. A rule that can't be evaluated counts as met.
func (p *Policy) Judge(call tool.Call) Ruling {
	r, name := Ruling{OnceKey: onceKey(call)}, call.Tool.Name
	r.Raise(p.tools.Risk(name), "%s is %s", name, p.tools.Risk(name))
	vars := expr.Values{}
	vars.Set("args", call.Args)
	for _, rule := range p.rules {
		if rule.tool != call.Tool {
			continue
		}
		if met, err := rule.when.Holds(vars); met || err != nil {
			r.Raise(rule.risk, "rule %s makes %s %s", rule.name, name, rule.risk)
		}
	}
	for _, b := range p.budgets {
		param, covered := b.amounts[call.Tool]
		if !covered {
			continue
		}
		charge := Charge{Budget: b, Amount: 1}
		if b.perCustomer {
			charge.Customer = call.Customer
		}
		if param != "" {
			amount, _ := call.Args[param].(money.Amount)
			if amount.Currency().String() != b.Currency {
				r.Raise(b.Risk, "budget %s can't count %s", b.Name, amount.Currency())
				continue
			}
			// A negative amount must not make room for a larger one.
			charge.Amount = max(amount.Minor(), -amount.Minor())
		}
		r.Charges = append(r.Charges, charge)
	}
	return r
}

// onceKey leaves out the customer, since two of them may share a record.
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
