package ingest

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/notice"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/dialogue"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// decideReply edits an outcome so that its reply is what a live tenant's customer should be told.
// Interlock never replies once people have the conversation, and never hands a ticket over without saying so.
func decideReply(t *compiled.Tenant, c conversation, h *pb.Header, o *pb.Outcome) {
	isOtherTicket := func(turn *pb.Turn) bool { return turn.TicketId != h.TicketId }
	switch {
	case o.Status == outcome.Quarantined || o.Status == outcome.Simulated || o.Status == outcome.Ignored:
		return
	case (c.taken() && o.Final) || o.Reason == string(outcome.WithPerson):
		withholdReply(o, outcome.WithPerson)
		return
	case o.Reason == string(outcome.Greeting) && slices.ContainsFunc(c.Line, isOtherTicket):
		o.Status = outcome.Ignored // the customer's next message has come already, so the greeting needs no answer
		return
	case dialogue.AsksTooOften(c.thread(h.Requester.Identity()), o):
		withholdReply(o, outcome.Fruitless)
	}
	if o.Reply == "" && !c.taken() {
		o.Reply = t.Notice(noticeFor(o), h.Language)
	}
	if dropsConfirmation(c, h, o) {
		o.Reply = strings.TrimSpace(o.Reply + "\n\n" + t.Notice(notice.NotConfirmed, h.Language))
	}
}

// noticeFor returns the name of the notice for an outcome that has no reply of its own, or "" if there is none.
func noticeFor(o *pb.Outcome) string {
	switch {
	case o.Status == outcome.Escalated:
		return notice.HandedOver
	case o.Status == outcome.AwaitingApproval:
		return notice.ApprovalPending
	case o.Reason == string(outcome.Withdrawn):
		return notice.Withdrawn
	case o.Reason == string(outcome.Greeting):
		return notice.Greeting
	default:
		return ""
	}
}

// dropsConfirmation reports whether an outcome answers another request while a confirmation is open, and so closes the confirmation.
func dropsConfirmation(c conversation, h *pb.Header, o *pb.Outcome) bool {
	thread := c.thread(h.Requester.Identity())
	confirmationOpen := thread.Question.GetConfirmation() != ""
	answersAnother := c.place(h.TicketId) == 0 && thread.Latest.GetHeader().GetIntent() != h.Intent
	withPeople := o.Status == outcome.Escalated || c.taken()
	return confirmationOpen && answersAnother && !withPeople
}

// withholdReply removes an outcome's reply. If the outcome is final, the reply becomes a note for staff and the ticket
// goes to a person. A plan that waits for approval goes on waiting.
func withholdReply(o *pb.Outcome, why outcome.Reason) {
	if o.Reply != "" && o.Final {
		o.Note = strings.TrimSpace(o.Note + "\n\nNot sent: " + o.Reply)
	}
	o.Reply = ""
	o.Question = nil
	o.Effects = slices.DeleteFunc(o.Effects, func(e *pb.Effect) bool { return e.Tool == tool.SendReply.Name })
	if o.Final && o.Status != outcome.Escalated {
		o.Status = outcome.Escalated
		o.Reason = string(why)
		o.Detail = why.Sentence()
	}
}
