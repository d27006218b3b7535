package backtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
)

// A Report sums up a run. Each of its Rows is counted in just one of Tickets, Repeats, Unreadable and Failed.
type Report struct {
	Tenant     string    `json:"tenant"`
	File       string    `json:"file"`
	At         time.Time `json:"at"`
	Rows       int       `json:"rows"`
	Tickets    int       `json:"tickets"`
	Repeats    int       `json:"repeats"`
	Unreadable int       `json:"unreadable"`
	Failed     int       `json:"failed"`
	Unverified int       `json:"unverified"`
	Assumed    int       `json:"assumed_verified"`
	// Checked counts the rows whose outcome was compared with an expected one.
	Checked    int `json:"checked"`
	Mismatched int `json:"mismatched"`
	*Tally
	Against *Tally `json:"against,omitempty"`
	Changed int    `json:"changed"`
	// Moves counts the changed tickets by their status here, and then by that in the other configuration.
	Moves Breakdown `json:"moves,omitempty"`

	// Mismatches has every row that was not as expected. Skipped has the first few of the unreadable and failed rows,
	// and Changes the first few of the changed ones.
	Mismatches []Entry `json:"-"`
	Skipped    []Entry `json:"-"`
	Changes    []Entry `json:"-"`

	// isRegressionTest means that some row expects an outcome.
	isRegressionTest bool
}

func newReport(t Test, now time.Time) *Report {
	r := &Report{
		Tenant:  t.Tenant.Name,
		File:    t.File,
		At:      now.In(t.Tenant.Zone).Truncate(time.Second),
		Assumed: t.Assumed,
		Tally:   newTally(t.Name),
	}
	if t.Against != nil {
		r.Against = newTally(t.Against.Name)
		r.Moves = Breakdown{}
	}
	return r
}

func (r *Report) add(e Entry) error {
	r.Rows++
	expects := e.source.Expected != ticketfile.Expected{}
	r.isRegressionTest = r.isRegressionTest || expects
	if e.Result == nil {
		r.addSkipped(e)
		return nil
	}
	if expects {
		r.Checked++
	}
	if len(e.Mismatches) > 0 {
		r.Mismatched++
		r.Mismatches = append(r.Mismatches, e)
	}
	if e.Repeat {
		r.Repeats++
		return nil
	}
	return r.addTicket(e)
}

// addSkipped counts a row that has no outcome.
func (r *Report) addSkipped(e Entry) {
	if e.Unreadable != "" {
		r.Unreadable++
	} else {
		r.Failed++
	}
	if len(r.Skipped) < limit.BacktestListed {
		r.Skipped = append(r.Skipped, e)
	}
}

// addTicket counts a row that has an outcome, and repeats no earlier row.
func (r *Report) addTicket(e Entry) error {
	r.Tickets++
	if e.source.Requester.Verified == "" {
		r.Unverified++
	}
	if len(e.Changed) > 0 {
		r.Changed++
		r.listChange(e)
		r.Moves.add(e.Result.Outcome.Status, e.Against.Outcome.Status)
	}
	if err := r.Tally.add(e.Result); err != nil {
		return err
	}
	if e.Against == nil {
		return nil
	}
	return r.Against.add(e.Against)
}

// listChange lists the tickets whose status or effects differ before those with only minor differences, such as the reply.
func (r *Report) listChange(e Entry) {
	minor := func(e Entry) bool {
		return !slices.Contains(e.Changed, "status") && !slices.Contains(e.Changed, "effects")
	}
	at := slices.IndexFunc(r.Changes, minor)
	if at < 0 || minor(e) {
		at = len(r.Changes)
	}
	r.Changes = slices.Insert(r.Changes, at, e)
	r.Changes = r.Changes[:min(len(r.Changes), limit.BacktestListed)]
}

// Err says why the run doesn't pass, if it doesn't. A difference between two configurations is no failure.
func (r *Report) Err() error {
	var faults []string
	if r.Mismatched > 0 {
		faults = append(faults, fmt.Sprintf("%d of %s did not have the expected outcome", r.Mismatched, quantity(r.Checked, "checked row")))
	}
	if r.Failed > 0 {
		faults = append(faults, "a back end failed on "+quantity(r.Failed, "row"))
	}
	// In a regression test, a row that can't be read may be the one that would have failed.
	if r.Unreadable > 0 && (r.isRegressionTest || r.Unreadable == r.Rows) {
		faults = append(faults, quantity(r.Unreadable, "row")+" could not be read")
	}
	if r.Rows == 0 {
		faults = append(faults, "there was no ticket to try")
	}
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}

// Notes says what a reader must know to trust the figures.
func (r *Report) Notes() (notes []string) {
	for _, note := range []struct {
		format string
		rows   int
	}{
		{"Left out because a back end failed: %s.", r.Failed},
		{"Left out as unreadable: %s.", r.Unreadable},
		{"Counted once, as repeats of an earlier ticket: %s.", r.Repeats},
		{"Requester assumed to be verified: %s.", r.Assumed},
		{"No verified requester, and so no access to a customer's records: %s.", r.Unverified},
	} {
		if note.rows > 0 {
			notes = append(notes, fmt.Sprintf(note.format, quantity(note.rows, "row")))
		}
	}
	return notes
}

// Tallies returns one for each configuration.
func (r *Report) Tallies() []*Tally {
	if r.Against == nil {
		return []*Tally{r.Tally}
	}
	return []*Tally{r.Tally, r.Against}
}

// StatusesSeen returns the statuses that some ticket has, in either configuration.
func (r *Report) StatusesSeen() (seen []string) {
	for _, status := range statuses {
		if r.Statuses[status] > 0 || (r.Against != nil && r.Against.Statuses[status] > 0) {
			seen = append(seen, status)
		}
	}
	return seen
}

// Share writes a number of tickets as a percentage, and never rounds to 0% or 100%.
func (r *Report) Share(n int) string {
	percent := 100 * float64(n) / float64(max(r.Tickets, 1))
	switch {
	case 0 < percent && percent < 0.1:
		return "<0.1%"
	case 99.9 < percent && percent < 100:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", percent)
}

// quantity writes a number with its noun, such as "1 row" or "2 rows".
func quantity(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
