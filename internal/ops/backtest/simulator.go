package backtest

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/tenant/dryticket"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A simulator tries tickets under one Setup, and remembers what the earlier ones have reserved.
type simulator struct {
	Setup
	runner *dryticket.Runner
	ledger ledger
	// outages counts the tickets on which a back end gave no answer.
	outages atomic.Int32
	// results holds each row's by its index, since a repeated ticket gets the result of its original.
	results []*Result
}

func openSimulator(setup Setup, rows int) (*simulator, error) {
	runner, err := dryticket.Open(setup.Config, setup.Tenant)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setup.Name, err)
	}
	return &simulator{Setup: setup, runner: runner, results: make([]*Result, rows)}, nil
}

// A trial is one ticket's simulation, which knows nothing of the other tickets.
type trial struct {
	dryticket.Result
	// err means that a back end gave no answer.
	err error
}

// simulateBatch returns trials by arrival and then by simulator. They run in parallel, because this is the only part of a
// backtest that doesn't depend on the file's order.
func simulateBatch(ctx context.Context, simulators []*simulator, batch []arrival) ([][2]trial, error) {
	trials := make([][2]trial, len(batch))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, arrived := range batch {
		if arrived.row.Err != nil || arrived.repeats() || arrived.reusesID {
			continue
		}
		for j, sim := range simulators {
			group.Go(func() (err error) {
				trials[i][j], err = sim.simulate(groupCtx, arrived)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return trials, ctx.Err()
}

// simulate returns an error only if the whole run should stop. A single outage is part of the trial.
func (s *simulator) simulate(ctx context.Context, arrived arrival) (trial, error) {
	if err := ctx.Err(); err != nil {
		return trial{}, err
	}
	result, err := s.runner.Ticket(ctx, arrived.message, arrived.position)
	if err != nil && s.outages.Add(1) >= limit.BacktestOutages {
		return trial{}, fmt.Errorf("%s: stopped, as a back end has failed on %d tickets; the last was row %d: %w",
			s.Name, limit.BacktestOutages, arrived.row.Number, err)
	}
	return trial{Result: result, err: err}, nil
}

// conclude turns a trial into a result. It must see the arrivals in order, since each plan reserves once keys and budgets.
func (s *simulator) conclude(arrived arrival, tried trial) *Result {
	if arrived.repeats() {
		return s.results[arrived.original]
	}
	var ended *pb.Outcome
	if arrived.reusesID {
		ended = idReused(s.Tenant.Name, arrived.id)
	} else if tried.err == nil {
		ended = s.ledger.apply(tried.Result, arrived.at)
	}
	result := newResult(s.Tenant, ended, tried)
	s.results[arrived.index] = result
	return result
}
