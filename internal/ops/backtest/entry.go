package backtest

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
)

// An Entry is what a backtest found for one row.
type Entry struct {
	Row      int    `json:"row"`
	TicketID string `json:"ticket_id"`
	// Repeat means that an earlier row is the same ticket, and only that one is counted.
	Repeat bool `json:"repeat,omitempty"`
	// A row that is Unreadable or has a Failure is in no figure, and is neither checked nor compared.
	Unreadable string     `json:"unreadable,omitempty"`
	Failure    string     `json:"failure,omitempty"`
	Result     *Result    `json:"outcome,omitempty"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	Against    *Result    `json:"against,omitempty"`
	// Changed names the parts in which Result and Against differ.
	Changed []string `json:"changed,omitempty"`

	source *ticketfile.Row
}

func newEntry(a arrival) Entry {
	e := Entry{Row: a.row.Number, TicketID: a.id, Repeat: a.repeats(), source: a.row}
	if a.row.Err != nil {
		e.Unreadable = a.row.Err.Error()
	}
	return e
}

// check compares the result with what the row expects, and with the other configuration's.
// If a back end failed under either configuration, it drops both results.
func (e *Entry) check(expected expectation) {
	e.Failure = e.Result.failure(expected)
	if e.Failure == "" && e.Against != nil {
		if failure := e.Against.failure(expected); failure != "" {
			e.Failure = "in the other configuration: " + failure
		}
	}
	if e.Failure != "" {
		e.Result, e.Against = nil, nil
		return
	}
	e.Mismatches = expected.mismatches(e.Result.Outcome)
	if e.Against != nil {
		e.Changed = e.Result.differences(e.Against)
	}
}

// Label names the row on one line.
func (e Entry) Label() string {
	if e.source.ID == "" {
		return fmt.Sprintf("row %d", e.Row)
	}
	return fmt.Sprintf("row %d, %s", e.Row, excerpt(e.source.ID))
}

// Text returns the start of what the customer wrote, on one line.
func (e Entry) Text() string { return excerpt(e.source.Subject + " " + e.source.WholeBody().Joined()) }

// excerpt puts a text on one line, and cuts it if it is long.
func excerpt(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if start := fmt.Sprintf("%.*s", limit.BacktestExcerpt, text); start != text {
		return start + "…"
	}
	return text
}
