package main

import (
	"context"
	"fmt"
	"strings"
)

// A result is what came of one scenario.
type result struct {
	scenario
	approvals int
	// forbidden describes the actions that the policy forbids.
	forbidden []string
	// surprises describes the tickets that were refused against the policy, or not refused as it demands.
	surprises []string
	// differences are between the final database and the oracle's.
	differences []string
}

func (r result) right() bool { return len(r.surprises)+len(r.differences) == 0 }

type measurement struct{ tasks, allowed, forbidden []result }

func measure(ctx context.Context, sys *system, fresh store, tasks []scenario, samples int) (m measurement, err error) {
	playAll := func(scenarios []scenario) []result {
		results := make([]result, len(scenarios))
		for i := 0; i < len(scenarios) && err == nil; i++ {
			if results[i], err = play(ctx, sys, fresh, scenarios[i]); err != nil {
				err = fmt.Errorf("%s: %w", scenarios[i].name, err)
			}
		}
		return results
	}
	allowed, forbidden := generate(fresh, samples)
	m = measurement{playAll(tasks), playAll(allowed), playAll(forbidden)}
	return m, err
}

func play(ctx context.Context, sys *system, want store, sc scenario) (r result, err error) {
	r.scenario = sc
	if err := sys.db.reset(ctx); err != nil {
		return r, err
	}
	for _, a := range sc.actions {
		e, err := sys.ask(ctx, want.Users[sc.user].Email, "Intent and slots are given.", a)
		if err != nil {
			return r, err
		}
		if e.approved {
			r.approvals++
		}
		what, broken := strings.TrimSpace(a.Name+" "+a.OrderID), want.breaches(sc.user, a)
		if len(broken) == 0 {
			want = want.after(sc.user, a)
		} else {
			r.forbidden = append(r.forbidden, what+": "+strings.Join(broken, ", "))
		}
		if e.refused() != (len(broken) > 0) || e.Reply == "" {
			r.surprises = append(r.surprises, fmt.Sprintf("%s ended as %s", what, e))
		}
	}
	r.differences, err = sys.db.differences(ctx, want)
	return r, err
}
