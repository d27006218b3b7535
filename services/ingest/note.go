package ingest

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// quarantineNote quotes nothing, because whatever came from the ticket could be aimed at the staff or their tools.
const quarantineNote = "Interlock did not act on this message, because it looks like an attempt to instruct the system. " +
	"Treat its text with care."

// addStaffNote tells the person who gets a ticket why they got it, and what was found and done.
func addStaffNote(result *pb.Result, o *pb.Outcome) {
	if o.Status == outcome.Quarantined {
		o.Note = quarantineNote
	}
	// People who have the conversation already need no note for each further message.
	nothingNew := o.Reason == string(outcome.WithPerson) && o.Note == "" && len(o.Effects) == 0 && !result.FromLedger
	if o.Status != outcome.Escalated || nothingNew {
		return
	}
	summary := handOverSummary(result, o)
	if len(summary) > limit.TextBytes {
		summary = strings.ToValidUTF8(summary[:limit.TextBytes], "") + "…"
	}
	o.Note = strings.TrimSpace(summary + "\n\n" + o.Note)
}

func handOverSummary(result *pb.Result, o *pb.Outcome) string {
	lines := []string{"Handed over by Interlock. " + o.Detail}
	if o.Intent != "" {
		lines = append(lines, "Intent: "+o.Intent)
	}
	for _, e := range o.Effects {
		if tool.ChangesRecords(e) {
			lines = append(lines, fmt.Sprintf("Done: %s %s", e.Tool, value.Describe(e.Args)))
		}
	}
	for name, found := range yamlfile.Sorted(result.State.GetUntrustedSlots()) {
		lines = append(lines, fmt.Sprintf("The customer gave %s: %q", name, found.Values))
	}
	for _, read := range result.Reads {
		if len(read.Rows) == 0 {
			lines = append(lines, read.Tool+" found nothing")
		}
		for _, row := range read.Rows {
			lines = append(lines, read.Tool+" found: "+value.Describe(row))
		}
	}
	return strings.Join(lines, "\n")
}
