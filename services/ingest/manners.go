package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/notice"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/dialogue"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// quarantineNote is fixed, because whatever came from the ticket could be aimed at the staff or their tools.
const quarantineNote = "Interlock did not act on this message, because it looks like an attempt to instruct the system. Treat its text with care."

// speak decides what a live tenant's customer is told. It never talks over an agent, and never hands over in silence.
func speak(t *compiled.Tenant, c conversation, h *pb.Header, o *pb.Outcome) {
	identity := h.Requester.Identity()
	switch {
	case o.Status == outcome.Quarantined || o.Status == outcome.Simulated || o.Status == outcome.Ignored:
		return
	case c.taken() && o.Final || o.Reason == string(outcome.WithPerson):
		silence(o, outcome.WithPerson)
		return
	case o.Reason == string(outcome.Greeting) && slices.ContainsFunc(c.Line, func(turn *pb.Turn) bool { return turn.TicketId != h.TicketId }):
		o.Status = outcome.Ignored // the rest of what they have to say has come
		return
	case dialogue.Exhausts(c.thread(identity), o):
		silence(o, outcome.Fruitless)
	}
	name := map[string]string{outcome.Escalated: notice.HandedOver, outcome.AwaitingApproval: notice.ApprovalPending}[o.Status]
	name = cmp.Or(name, map[outcome.Reason]string{outcome.Withdrawn: notice.Withdrawn, outcome.Greeting: notice.Greeting}[outcome.Reason(o.Reason)])
	if o.Reply == "" && !c.taken() {
		o.Reply = t.Notice(name, h.Language)
	}
	if dropsConfirmation(c, h, o) {
		o.Reply = strings.TrimSpace(o.Reply + "\n\n" + t.Notice(notice.NotConfirmed, h.Language))
	}
}

// dropsConfirmation reports whether an outcome answers another request while a confirmation is open, and so closes that.
func dropsConfirmation(c conversation, h *pb.Header, o *pb.Outcome) bool {
	thread := c.thread(h.Requester.Identity())
	return thread.Question.GetConfirmation() != "" && c.place(h.TicketId) == 0 && thread.Latest.GetHeader().GetIntent() != h.Intent &&
		o.Status != outcome.Escalated && !c.taken()
}

// silence takes back an outcome's reply, and gives its ticket to a person. A plan that waits goes on waiting.
func silence(o *pb.Outcome, why outcome.Reason) {
	if o.Reply != "" && o.Final {
		o.Note = strings.TrimSpace(o.Note + "\n\nNot sent: " + o.Reply)
	}
	o.Reply, o.Question = "", nil
	o.Effects = slices.DeleteFunc(o.Effects, func(e *pb.Effect) bool { return e.Tool == tool.SendReply.Name })
	if o.Final && o.Status != outcome.Escalated {
		o.Status, o.Reason, o.Detail = outcome.Escalated, string(why), why.Sentence()
	}
}

// brief leaves the person who gets a ticket the reason, and what was found and done.
func brief(result *pb.Result, o *pb.Outcome) {
	if o.Status == outcome.Quarantined {
		o.Note = quarantineNote
	}
	nothingNew := o.Reason == string(outcome.WithPerson) && o.Note == "" && len(o.Effects) == 0 && !result.FromLedger
	if o.Status != outcome.Escalated || nothingNew {
		return
	}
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
	text := strings.Join(lines, "\n")
	if len(text) > limit.TextBytes {
		text = strings.ToValidUTF8(text[:limit.TextBytes], "") + "…"
	}
	o.Note = strings.TrimSpace(text + "\n\n" + o.Note)
}
