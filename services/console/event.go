package console

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A timelineEvent is an event of the audit log, with its personal data taken apart for a page.
type timelineEvent struct {
	*pb.Event
	Service, Title string
	// Elapsed is the time since the first of the page's events.
	Elapsed string
	// CustomerText is the ticket's subject and body, if the event has them.
	CustomerText string
	Outcome      *pb.Outcome
	Reads        []*pb.Read
	Effects      []*pb.Effect
	Details      []pair
	// AuditDetails matter only to an auditor, and are shown collapsed.
	AuditDetails []pair
}

// eventTitles names the kinds of event. Any other kind is shown by its code.
var eventTitles = map[event.Kind]string{
	event.Accepted:      "Received",
	event.Rejected:      "Rejected",
	event.Repeated:      "Sent again",
	event.Quarantined:   "Stopped by the screen",
	event.Released:      "Released",
	event.Understood:    "Understood",
	event.Permitted:     "Permitted",
	event.Read:          "Read",
	event.Simulated:     "Simulated",
	event.EffectStarted: "Started",
	event.EffectDone:    "Done",
	event.EffectFailed:  "Failed",
	event.EffectPending: "Pending",
	event.EffectSettled: "Settled",
	event.Stopped:       "Stopped",
	event.Tried:         "Tried in simulation",
	event.Redriven:      "Started again",
}

// auditDetailNames are the names that go under AuditDetails.
var auditDetailNames = []string{"intake", "config", "policy", "is_simulation", "approval", "step", "status", "requester", "expires_at"}

func newTimelineEvent(entry *pb.AuditEntry) timelineEvent {
	logged := entry.Event
	shown := timelineEvent{Event: logged, Service: entry.Service, Title: cmp.Or(eventTitles[event.Kind(logged.Kind)], humanize(logged.Kind))}
	for name, fact := range yamlfile.Sorted(logged.Facts) {
		shown.addDetail(name, fact)
	}
	if entry.Erased {
		shown.addDetail("personal_data", "erased")
	}
	personal := logged.Personal.GetFields()
	shown.CustomerText = strings.TrimSpace(personal["subject"].GetStringValue() + "\n" + personal["body"].GetStringValue())
	for name, value := range yamlfile.Sorted(personal) {
		if name != "subject" && name != "body" {
			shown.addPersonal(name, value)
		}
	}
	return shown
}

// addPersonal lays out one field of the personal data. A field that it has no layout for, or can't decode,
// becomes a plain pair, so that nothing in the log is hidden.
func (e *timelineEvent) addPersonal(name string, value *structpb.Value) {
	var (
		outcome    pb.Outcome
		read       pb.Read
		simulation pb.Simulation
		result     pb.WriteResult
		state      pb.State
	)
	switch {
	case name == "outcome" && decode(value, &outcome):
		e.Outcome = &outcome
	case name == "call" && decode(value, &read):
		e.Reads = append(e.Reads, &read)
	case (name == "predicted" || name == "plan") && decode(value, &simulation):
		e.Reads = simulation.Reads
		e.Effects = simulation.Effects
	case name == "args" && value.GetStructValue() != nil:
		e.Details = append(e.Details, pairs(value.GetStructValue())...)
	case name == "result" && decode(value, &result):
		for _, row := range result.Rows {
			e.Details = append(e.Details, pairs(row)...)
		}
		e.addDetail("detail", result.Failure+result.Pending+result.Unreadable)
	case name == "found" && decode(value, &state):
		for slot, found := range yamlfile.Sorted(state.UntrustedSlots) {
			e.addDetail(slot, strings.Join(found.Values, ", "))
		}
		e.addDetail("mentions", strings.Join(state.Mentions, ", "))
	default:
		e.addDetail(name, plain(value))
	}
}

func (e *timelineEvent) addDetail(name, value string) {
	if value == "" {
		return
	}
	if slices.Contains(auditDetailNames, name) {
		e.AuditDetails = append(e.AuditDetails, pair{name, value})
	} else {
		e.Details = append(e.Details, pair{name, value})
	}
}

// decode reports whether a value is the JSON of a message, and fills that in.
func decode(value *structpb.Value, into proto.Message) bool {
	text, err := protojson.Marshal(value)
	return err == nil && protojson.Unmarshal(text, into) == nil
}
