package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A moment is an event, with its personal data taken apart for a page.
type moment struct {
	*pb.Event
	Service, Title string
	// Elapsed is the time since the first of the page's moments.
	Elapsed string
	// Words are a customer's.
	Words   string
	Outcome *pb.Outcome
	Reads   []*pb.Read
	Effects []*pb.Effect
	Details []pair
	// Fingerprints matter to an auditor, and are folded away.
	Fingerprints []pair
}

var titles = map[event.Kind]string{
	event.Accepted: "Received", event.Rejected: "Rejected", event.Repeated: "Sent again", event.Quarantined: "Stopped by the screen",
	event.Released: "Released", event.Understood: "Understood", event.Permitted: "Permitted", event.Read: "Read",
	event.Simulated: "Simulated", event.EffectStarted: "Started", event.EffectDone: "Done", event.EffectFailed: "Failed",
	event.EffectPending: "Pending", event.EffectSettled: "Settled", event.Stopped: "Stopped", event.Tried: "Tried in simulation",
	event.Redriven: "Started again",
}

var fingerprints = []string{"intake", "config", "policy", "is_simulation", "approval", "step", "status", "requester", "expires_at"}

type timelinePage struct {
	ID      string
	Moments []moment
	// Status and Approval are the latest.
	Status, Approval string
	Cut              bool
}

// JustReleased reports whether nothing has followed a release, as when ingest stopped in the middle of it.
func (p timelinePage) JustReleased() bool {
	return p.Moments[len(p.Moments)-1].Kind == string(event.Released)
}

func (v *visit) timeline() error {
	page := timelinePage{ID: v.query("id")}
	if page.ID == "" {
		return errNotFound
	}
	var err error
	if page.Moments, err = v.moments(&pb.AuditQuery{TicketId: page.ID}); err != nil {
		return err
	} else if len(page.Moments) == 0 {
		return errNotFound
	}
	page.Cut = len(page.Moments) >= limit.TimelineEvents
	for _, m := range page.Moments {
		switch event.Kind(m.Kind) {
		case event.Accepted, event.Released, event.Redriven:
			page.Status = outcome.InProgress
		case event.Outcome:
			page.Status, page.Approval = m.Facts["status"], m.Outcome.GetApprovalId()
		case event.Rejected:
			page.Status = cmp.Or(page.Status, outcome.Rejected)
		}
	}
	return v.show("tickets", "timeline", "Ticket "+page.ID, page)
}

// moments returns the first of the tenant's events that match, in order of time.
func (v *visit) moments(q *pb.AuditQuery) (all []moment, err error) {
	for q.Tenant = v.tenant.Name; len(all) < limit.TimelineEvents; {
		page, err := ask[*pb.AuditPage](v, bus.AuditLog, q)
		if err != nil {
			return nil, err
		} else if q.Cursor = page.Cursor; len(page.Entries) == 0 {
			break
		}
		for _, entry := range page.Entries {
			if entry.Event.GetTenant() != q.Tenant {
				return nil, fmt.Errorf("the audit log's answer is not about %s", q.Tenant)
			}
			all = append(all, momentOf(entry))
		}
	}
	all = all[:min(len(all), limit.TimelineEvents)]
	slices.SortStableFunc(all, func(a, b moment) int { return a.At.AsTime().Compare(b.At.AsTime()) })
	for i, m := range all {
		elapsed, unit := m.At.AsTime().Sub(all[0].At.AsTime()), time.Millisecond
		if elapsed > 10*time.Second {
			unit = time.Second
		}
		all[i].Elapsed = elapsed.Round(unit).String()
	}
	return all, nil
}

// momentOf shows whatever it has no layout for as a plain pair, so nothing in the log is hidden.
func momentOf(entry *pb.AuditEntry) moment {
	e := entry.Event
	m := moment{Event: e, Service: entry.Service, Title: cmp.Or(titles[event.Kind(e.Kind)], words(e.Kind))}
	for name, fact := range yamlfile.Sorted(e.Facts) {
		m.note(name, fact)
	}
	if entry.Erased {
		m.note("personal_data", "erased")
	}
	personal := e.Personal.GetFields()
	m.Words = strings.TrimSpace(personal["subject"].GetStringValue() + "\n" + personal["body"].GetStringValue())
	for name, v := range yamlfile.Sorted(personal) {
		o, read, simulation, result, state := &pb.Outcome{}, &pb.Read{}, &pb.Simulation{}, &pb.WriteResult{}, &pb.State{}
		switch {
		case name == "subject" || name == "body":
		case name == "outcome" && decode(v, o):
			m.Outcome = o
		case name == "call" && decode(v, read):
			m.Reads = append(m.Reads, read)
		case (name == "predicted" || name == "plan") && decode(v, simulation):
			m.Reads, m.Effects = simulation.Reads, simulation.Effects
		case name == "args" && v.GetStructValue() != nil:
			m.Details = append(m.Details, pairs(v.GetStructValue())...)
		case name == "result" && decode(v, result):
			for _, row := range result.Rows {
				m.Details = append(m.Details, pairs(row)...)
			}
			m.note("detail", result.Failure+result.Pending+result.Unreadable)
		case name == "found" && decode(v, state):
			for slot, found := range yamlfile.Sorted(state.UntrustedSlots) {
				m.note(slot, strings.Join(found.Values, ", "))
			}
			m.note("mentions", strings.Join(state.Mentions, ", "))
		default:
			m.note(name, plain(v))
		}
	}
	return m
}

func (m *moment) note(name, value string) {
	if value != "" && slices.Contains(fingerprints, name) {
		m.Fingerprints = append(m.Fingerprints, pair{name, value})
	} else if value != "" {
		m.Details = append(m.Details, pair{name, value})
	}
}

func decode(v *structpb.Value, into proto.Message) bool {
	text, err := protojson.Marshal(v)
	return err == nil && protojson.Unmarshal(text, into) == nil
}
