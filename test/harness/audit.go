package harness

import (
	"fmt"
	"slices"
	"testing"
)

// An Event is a line of `interlock audit search --json`.
type Event struct {
	Tenant   string            `json:"tenant"`
	TicketID string            `json:"ticket_id"`
	Service  string            `json:"service"`
	Kind     string            `json:"kind"`
	Reason   string            `json:"reason"`
	Tool     string            `json:"tool"`
	Incident bool              `json:"incident"`
	Facts    map[string]string `json:"facts"`
}

// Events searches the audit log with the flags of `interlock audit search`.
func (s *Shop) Events(t testing.TB, flags ...string) []Event {
	t.Helper()
	return Rows[Event](t, s, append([]string{"audit", "search"}, flags...)...)
}

// AwaitEvent waits until a search finds an event that matches, and returns it.
func (s *Shop) AwaitEvent(t testing.TB, matches func(Event) bool, flags ...string) (found Event) {
	t.Helper()
	Await(t, fmt.Sprint("an audit event in the search ", flags), func() bool {
		events := s.Events(t, flags...)
		i := slices.IndexFunc(events, matches)
		if i >= 0 {
			found = events[i]
		}
		return i >= 0
	})
	return found
}

// Story returns a ticket's events, once the log has its outcome.
func (s *Shop) Story(t testing.TB, o Outcome) (events []Event) {
	t.Helper()
	Await(t, "the audit log to have the outcome of "+o.TicketID, func() bool {
		events = slices.DeleteFunc(s.Events(t, "--tenant", o.Tenant), func(e Event) bool { return e.TicketID != o.TicketID })
		return slices.ContainsFunc(events, func(e Event) bool { return e.Facts["status"] == o.Status })
	})
	return events
}
