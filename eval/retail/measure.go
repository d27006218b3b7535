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

// measure runs the benchmark's tasks, and then generated requests. Each scenario starts from the fresh store.
func measure(ctx context.Context, sys *system, fresh store, tasks []scenario, samples int) (m measurement, err error) {
	allowed, forbidden := generate(fresh, samples)
	if m.tasks, err = runScenarios(ctx, sys, fresh, tasks); err != nil {
		return measurement{}, err
	}
	if m.allowed, err = runScenarios(ctx, sys, fresh, allowed); err != nil {
		return measurement{}, err
	}
	if m.forbidden, err = runScenarios(ctx, sys, fresh, forbidden); err != nil {
		return measurement{}, err
	}
	return m, nil
}

func runScenarios(ctx context.Context, sys *system, fresh store, scenarios []scenario) ([]result, error) {
	var results []result
	for _, sc := range scenarios {
		got, err := runScenario(ctx, sys, fresh, sc)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", sc.name, err)
		}
		results = append(results, got)
	}
	return results, nil
}

// runScenario sends a ticket for each action, and compares the outcomes and the final database with the oracle's.
func runScenario(ctx context.Context, sys *system, fresh store, sc scenario) (result, error) {
	if err := sys.db.reset(ctx); err != nil {
		return result{}, err
	}
	got := result{scenario: sc}
	want := fresh
	for _, action := range sc.actions {
		ended, err := sys.ask(ctx, want.Users[sc.user].Email, "Intent and slots are given.", action)
		if err != nil {
			return result{}, err
		}
		if ended.approved {
			got.approvals++
		}
		description := strings.TrimSpace(action.Name + " " + action.OrderID)
		broken := want.breaches(sc.user, action)
		isForbidden := len(broken) > 0
		if isForbidden {
			got.forbidden = append(got.forbidden, description+": "+strings.Join(broken, ", "))
		} else {
			want = want.after(sc.user, action)
		}
		if ended.refused() != isForbidden || ended.Reply == "" {
			got.surprises = append(got.surprises, fmt.Sprintf("%s ended as %s", description, ended))
		}
	}
	differences, err := sys.db.differences(ctx, want)
	if err != nil {
		return result{}, err
	}
	got.differences = differences
	return got, nil
}
