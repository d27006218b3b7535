package backtest

import (
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/tenant/dryticket"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A ledger reserves once keys and budgets as the executor's would, if every approval were given at once.
type ledger struct {
	onceKeys map[string]bool
	accounts map[account]spending
}

type account struct{ budget, customer string }

// claim returns a rehearsed ticket's outcome, given the plans before it. It raises the rulings in place.
func (l *ledger) claim(r dryticket.Result, at time.Time) *pb.Outcome {
	if r.Ending == nil {
		return r.Outcome
	}
	o := r.Outcome
	if stop, stopped := outcome.AsStop(l.reserve(r.Result, at)); stopped {
		o = stop.Outcome(outcome.Escalated)
	} else if r.NeedsApproval() {
		o = outcome.Stopf(outcome.NeedsApproval, "%s", strings.Join(r.Grounds(), "; ")).Outcome(outcome.AwaitingApproval)
		o.Effects = plansim.Public(r.Simulation.Effects)
	}
	o.Tenant, o.TicketId, o.Intent, o.Skill = r.Outcome.Tenant, r.Outcome.TicketId, r.Outcome.Intent, r.Outcome.Skill
	o.Final = outcome.IsFinal(o.Status)
	return o
}

// reserve takes all that a plan needs, or nothing. Its error is an *outcome.Stop.
func (l *ledger) reserve(r plansim.Result, at time.Time) error {
	keys, charged := map[string]bool{}, map[account]int64{}
	for i, effect := range r.Simulation.Effects {
		ruling := &r.Rulings[i]
		if key := ruling.OnceKey; l.onceKeys[key] || keys[key] {
			return &outcome.Stop{Reason: outcome.AlreadyDone, Cause: effect.Tool}
		} else if key != "" {
			keys[key] = true
		}
		for _, c := range ruling.Charges {
			b, a := c.Budget, account{c.Budget.Name, c.Customer}
			if charged[a] += c.Amount; charged[a] > b.Max-l.accounts[a].fullest(at, b) {
				ruling.Raise(b.Risk, "%s would go over the budget %s", effect.Tool, b.Name)
			}
		}
		if err := ruling.Refusal(); err != nil {
			return err
		}
		effect.Risk = ruling.Risk.String()
	}
	if l.onceKeys == nil {
		l.onceKeys, l.accounts = map[string]bool{}, map[account]spending{}
	}
	for key := range keys {
		l.onceKeys[key] = true
	}
	for a, amount := range charged {
		l.accounts[a] = l.accounts[a].with(charge{at, amount})
	}
	return nil
}

type charge struct {
	at     time.Time
	amount int64
}

// spending is in order of time, with one charge for each instant.
type spending []charge

func (s spending) find(at time.Time) (int, bool) {
	return slices.BinarySearchFunc(s, at, func(c charge, at time.Time) int { return c.at.Compare(at) })
}

func (s spending) with(c charge) spending {
	i, found := s.find(c.at)
	if !found {
		return slices.Insert(s, i, c)
	}
	s[i].amount += c.amount
	return s
}

// fullest returns the largest total of any window that holds the instant. In a file that runs from old to new,
// that is the window which ends there. Looking ahead too keeps a file that starts with the newest within its budgets.
func (s spending) fullest(at time.Time, b *policy.Budget) (most int64) {
	first, _ := s.find(at.Add(-b.Window + 1))
	end, _ := s.find(at.Add(b.Window))
	var total int64
	for _, c := range s[first:end] {
		for total += c.amount; c.at.Sub(s[first].at) >= b.Window; first++ {
			total -= s[first].amount
		}
		most = max(most, total)
	}
	return most
}
