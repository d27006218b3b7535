package console

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type timelinePage struct {
	ID     string
	Events []timelineEvent
	// Status and Approval are the latest.
	Status, Approval string
	// Truncated is set if the ticket may have more events than are shown.
	Truncated bool
}

// JustReleased reports whether nothing has followed a release, as when ingest stopped in the middle of it.
func (p timelinePage) JustReleased() bool {
	return p.Events[len(p.Events)-1].Kind == string(event.Released)
}

// timeline shows what the audit log has of one ticket.
func (u *userRequest) timeline() error {
	id := u.query("id")
	if id == "" {
		return errNotFound
	}
	events, err := u.auditEvents(&pb.AuditQuery{TicketId: id})
	if err != nil {
		return err
	}
	if len(events) == 0 {
		return errNotFound
	}
	page := timelinePage{ID: id, Events: events, Truncated: len(events) >= limit.TimelineEvents}
	for _, logged := range events {
		switch event.Kind(logged.Kind) {
		case event.Accepted, event.Released, event.Redriven:
			page.Status = outcome.InProgress
		case event.Outcome:
			page.Status = logged.Facts["status"]
			page.Approval = logged.Outcome.GetApprovalId()
		case event.Rejected:
			page.Status = cmp.Or(page.Status, outcome.Rejected)
		}
	}
	return u.show("tickets", "timeline", "Ticket "+id, page)
}

// auditEvents returns the first of the tenant's events that match, in order of time.
func (u *userRequest) auditEvents(query *pb.AuditQuery) ([]timelineEvent, error) {
	query.Tenant = u.tenant.Name
	var events []timelineEvent
	for len(events) < limit.TimelineEvents {
		page, err := ask[*pb.AuditPage](u, bus.AuditLog, query)
		if err != nil {
			return nil, err
		}
		if len(page.Entries) == 0 {
			break
		}
		for _, entry := range page.Entries {
			if entry.Event.GetTenant() != query.Tenant {
				return nil, fmt.Errorf("the audit log's answer is not about %s", query.Tenant)
			}
			events = append(events, newTimelineEvent(entry))
		}
		query.Cursor = page.Cursor
	}
	events = events[:min(len(events), limit.TimelineEvents)]
	slices.SortStableFunc(events, func(a, b timelineEvent) int { return a.At.AsTime().Compare(b.At.AsTime()) })
	for i := range events {
		events[i].Elapsed = formatElapsed(events[i].At.AsTime().Sub(events[0].At.AsTime()))
	}
	return events, nil
}

func formatElapsed(elapsed time.Duration) string {
	if elapsed > 10*time.Second {
		return elapsed.Round(time.Second).String()
	}
	return elapsed.Round(time.Millisecond).String()
}
