// Package backtest says what would become of a file of past tickets against today's records. It sends and changes nothing.
//
// Package dryticket tries each ticket by itself. This package adds what depends on the tickets before it, by keeping in
// memory what ingest and the ledger would have stored. A row of the file passes through these forms:
//
//   - An arrival is the row as ingest would see it: new or a repeat, and at which position in its conversation.
//   - A trial is the simulation of an arrival under one Setup, which is one configuration of the tenant.
//   - A Result is the trial's outcome once the once keys and budgets of earlier plans are counted.
//   - An Entry holds the row's Result under each Setup, and how it differs from what the row expects.
//
// The Report sums up the entries, with a Tally for each Setup.
package backtest

import (
	"context"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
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

// Run tries the rows, and calls each with every row's entry, in the file's order.
// An error means that the run was broken off. For a run that ended and didn't pass, see Report.Err.
func (t Test) Run(ctx context.Context, each func(Entry) error) (*Report, error) {
	expected, err := readExpectations(t.Rows, t.Tenant)
	if err != nil {
		return nil, err
	}
	var simulators []*simulator
	for _, setup := range t.setups() {
		sim, err := openSimulator(setup, len(t.Rows))
		if err != nil {
			return nil, err
		}
		defer sim.runner.Close()
		simulators = append(simulators, sim)
	}

	report := newReport(t, time.Now())
	for batch := range slices.Chunk(receive(t.Rows, t.Messages, report.At), limit.BacktestBatch) {
		trials, err := simulateBatch(ctx, simulators, batch)
		if err != nil {
			return nil, err
		}
		for i, arrived := range batch {
			entry := newEntry(arrived)
			if entry.Unreadable == "" {
				entry.Result = simulators[0].conclude(arrived, trials[i][0])
				if t.Against != nil {
					entry.Against = simulators[1].conclude(arrived, trials[i][1])
				}
				entry.check(expected[arrived.index])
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

func (t Test) setups() []Setup {
	if t.Against == nil {
		return []Setup{t.Setup}
	}
	return []Setup{t.Setup, *t.Against}
}
