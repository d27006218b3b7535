// Package backtest says what would become of a file of past tickets against today's records.
// It goes through package dry, and keeps in memory what ingest and the ledger would have stored.
package backtest

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/dryticket"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Setup is one configuration of a tenant, with its learned skills among the active ones.
type Setup struct {
	// Name is what reports call it.
	Name   string
	Config *compiled.Folder
	Tenant *compiled.Tenant
}

// A Test is a file of tickets and what to try it on.
type Test struct {
	Setup
	// Against is the configuration to compare with, if any.
	Against *Setup
	// File is what reports call the input.
	File string
	Rows []ticketfile.Row
	// Messages has, for each row, what a ticket system would publish.
	Messages [][]byte
	// Assumed counts the rows whose requester AssumeVerified has marked.
	Assumed int
}

// A side is one setup in the course of a run.
type side struct {
	Setup
	runner  *dryticket.Runner
	ledger  ledger
	outages atomic.Int32
	// results is by row, for answering repeats.
	results []*Result
}

// Run calls each with every row's entry, in order. A report may itself tell of a failure: see Report.Err.
func (t Test) Run(ctx context.Context, each func(Entry) error) (*Report, error) {
	expected, err := expectations(t.Rows, t.Tenant)
	if err != nil {
		return nil, err
	}
	var sides []*side
	for _, setup := range []*Setup{&t.Setup, t.Against} {
		if setup == nil {
			continue
		}
		runner, err := dryticket.Open(setup.Config, setup.Tenant)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setup.Name, err)
		}
		defer runner.Close()
		sides = append(sides, &side{Setup: *setup, runner: runner, results: make([]*Result, len(t.Rows))})
	}
	report := newReport(t, time.Now())
	for batch := range slices.Chunk(receive(t.Rows, t.Messages, report.At), limit.BacktestBatch) {
		trials, err := rehearse(ctx, sides, batch)
		if err != nil {
			return nil, err
		}
		for i, a := range batch {
			entry := newEntry(a)
			if entry.Unreadable == "" {
				entry.Result = sides[0].conclude(a, trials[i][0])
				if t.Against != nil {
					entry.Against = sides[1].conclude(a, trials[i][1])
				}
				entry.judge(expected[a.index])
			}
			if err := report.add(entry); err != nil {
				return nil, err
			}
			if err := each(entry); err != nil {
				return nil, err
			}
		}
	}
	return report, nil
}

// A trial is one ticket's rehearsal, which knows nothing of the other tickets.
type trial struct {
	dryticket.Result
	err error
}

// rehearse returns a trial for each arrival and side. Only this part of a run is free of the file's order.
func rehearse(ctx context.Context, sides []*side, batch []arrival) ([][2]trial, error) {
	trials := make([][2]trial, len(batch))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, a := range batch {
		if a.row.Err != nil || a.repeats() || a.reusesID {
			continue
		}
		for j, s := range sides {
			group.Go(func() error {
				if running.Err() != nil {
					return running.Err()
				}
				result, err := s.runner.Ticket(running, a.message, a.position)
				if trials[i][j] = (trial{result, err}); err != nil && s.outages.Add(1) >= limit.BacktestOutages {
					return fmt.Errorf("%s: stopped, as a back end has failed on %d tickets; the last was row %d: %w", s.Name, limit.BacktestOutages, a.row.Number, err)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return trials, ctx.Err()
}

// conclude must see the arrivals in order.
func (s *side) conclude(a arrival, t trial) *Result {
	var o *pb.Outcome
	switch {
	case a.repeats():
		return s.results[a.original]
	case a.reusesID:
		o = idReused(s.Tenant.Name, a.id)
	case t.err == nil:
		o = s.ledger.claim(t.Result, a.at)
	}
	s.results[a.index] = newResult(s.Tenant, o, t)
	return s.results[a.index]
}
