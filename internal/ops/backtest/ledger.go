package backtest

import (
	"maps"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/tenant/dryticket"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A ledger reserves once keys and budgets as the executor's would, if every approval were given at once.
// Its zero value is empty.
type ledger struct {
	onceKeys map[string]bool
	accounts map[account]spending
}

// An account is one customer's use of one budget. The customer is empty if the budget is the whole tenant's.
type account struct{ budget, customer string }

// apply returns the outcome of a simulated ticket, given the plans before it. Where the plan goes over a budget, it raises
// the risk in the plan's own rulings and effects.
func (l *ledger) apply(simulated dryticket.Result, at time.Time) *pb.Outcome {
	alone := simulated.Outcome
	if simulated.Ending == nil { // the skill stopped, so there is nothing to reserve
		return alone
	}
	ended := alone
	err := l.reserve(simulated.Result, at)
	if stop, stopped := outcome.AsStop(err); stopped {
		ended = stop.Outcome(outcome.Escalated)
	} else if simulated.NeedsApproval() {
		grounds := strings.Join(simulated.Grounds(), "; ")
		ended = outcome.Stopf(outcome.NeedsApproval, "%s", grounds).Outcome(outcome.AwaitingApproval)
		ended.Effects = plansim.Public(simulated.Simulation.Effects)
	}
	ended.Tenant = alone.Tenant
	ended.TicketId = alone.TicketId
	ended.Intent = alone.Intent
	ended.Skill = alone.Skill
	ended.Final = outcome.IsFinal(ended.Status)
	return ended
}

// reserve takes all that a plan needs, or nothing. Its error is an *outcome.Stop.
func (l *ledger) reserve(plan plansim.Result, at time.Time) error {
	keys := map[string]bool{}
	charged := map[account]int64{}
	for i, effect := range plan.Simulation.Effects {
		ruling := &plan.Rulings[i]
		if key := ruling.OnceKey; key != "" {
			if l.onceKeys[key] || keys[key] {
				return &outcome.Stop{Reason: outcome.AlreadyDone, Cause: effect.Tool}
			}
			keys[key] = true
		}
		for _, c := range ruling.Charges {
			payer := account{c.Budget.Name, c.Customer}
			charged[payer] += c.Amount
			available := c.Budget.Max - l.accounts[payer].peakAround(at, c.Budget.Window)
			if charged[payer] > available {
				ruling.Raise(c.Budget.Risk, "%s would go over the budget %s", effect.Tool, c.Budget.Name)
			}
		}
		if err := ruling.Refusal(); err != nil {
			return err
		}
		effect.Risk = ruling.Risk.String()
	}
	l.commit(keys, charged, at)
	return nil
}

func (l *ledger) commit(keys map[string]bool, charged map[account]int64, at time.Time) {
	if l.onceKeys == nil {
		l.onceKeys = map[string]bool{}
		l.accounts = map[account]spending{}
	}
	maps.Copy(l.onceKeys, keys)
	for payer, amount := range charged {
		l.accounts[payer] = l.accounts[payer].with(charge{at, amount})
	}
}
