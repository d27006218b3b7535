package backtest

import (
	"slices"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/dryticket"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A write is one Medium effect, and what it reserves.
type write struct {
	onceKey, customer string
	amount            int64
}

type plan struct {
	hour   int
	writes []write
	want   string
}

func (p plan) simulated(b *policy.Budget) dryticket.Result {
	ending := &pb.Outcome{Status: outcome.Resolved}
	r := plansim.Result{Simulation: &pb.Simulation{}, Ending: ending}
	for _, w := range p.writes {
		r.Simulation.Effects = append(r.Simulation.Effects, &pb.Effect{Tool: "pay"})
		r.Rulings = append(r.Rulings, policy.Ruling{
			Risk: tool.Medium, OnceKey: w.onceKey, Charges: []policy.Charge{{Budget: b, Customer: w.customer, Amount: w.amount}},
		})
	}
	return dryticket.Result{Forecast: plansim.Forecast{Outcome: ending, Result: r}}
}

func TestLedger(t *testing.T) {
	const runs, done, refused, waits = "", "already_done", "critical_risk", "needs_approval"
	pays := func(hour int, amount int64, want string) plan { return plan{hour, []write{{amount: amount}}, want} }
	for name, c := range map[string]struct {
		over  tool.Risk
		plans []plan
	}{
		"a key is used once": {tool.Critical, []plan{
			{0, []write{{onceKey: "a"}}, runs}, {900, []write{{onceKey: "a"}}, done}, {0, []write{{onceKey: "b"}, {onceKey: "b"}}, done},
		}},
		"a refused plan reserves nothing": {tool.Critical, []plan{
			{0, []write{{onceKey: "a", amount: 6}, {amount: 6}}, refused}, {0, []write{{onceKey: "a", amount: 10}}, runs},
		}},
		"each customer has a budget": {tool.Critical, []plan{
			{0, []write{{customer: "ana", amount: 10}}, runs}, {0, []write{{customer: "bob", amount: 10}}, runs}, {0, []write{{customer: "ana", amount: 1}}, refused},
		}},
		"the window slides":            {tool.Critical, []plan{pays(0, 6, runs), pays(23, 4, runs), pays(23, 1, refused), pays(24, 6, runs), pays(24, 1, refused)}},
		"the newest comes first":       {tool.Critical, []plan{pays(24, 10, runs), pays(1, 1, refused), pays(0, 10, runs)}},
		"two windows are not added up": {tool.Critical, []plan{pays(0, 6, runs), pays(40, 6, runs), pays(20, 4, runs), pays(20, 1, refused)}},
		"an approved plan is charged":  {tool.High, []plan{pays(0, 11, waits), pays(1, 1, waits), pays(25, 1, runs)}},
	} {
		t.Run(name, func(t *testing.T) {
			var l ledger
			var got, want []string
			budget := &policy.Budget{Name: "daily", Window: 24 * time.Hour, Max: 10, Risk: c.over}
			for _, p := range c.plans {
				o := l.apply(p.simulated(budget), time.Date(2026, 3, 1, p.hour, 0, 0, 0, time.UTC))
				got = append(got, o.Reason)
				want = append(want, p.want)
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
