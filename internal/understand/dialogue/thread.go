package dialogue

import (
	"cmp"
	"slices"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// topic names what a question is for. Only the first about each topic is progress, and one that a skill asks by itself never is.
func topic(o *pb.Outcome) string {
	if q := o.Question; q != nil {
		return o.Intent + " " + q.Slot
	}
	return ""
}

// fruitless counts the questions that have led nowhere, if the outcome asks one more.
func fruitless(t *pb.Thread, o *pb.Outcome) uint32 {
	if len(t.GetAsked()) > 0 && (topic(o) == "" || slices.Contains(t.Asked, topic(o))) {
		return t.Fruitless + 1
	}
	return t.GetFruitless()
}

// Exhausts reports whether an outcome asks a question too many.
func Exhausts(t *pb.Thread, o *pb.Outcome) bool {
	return o.Status == outcome.NeedsInfo && o.Reason != string(outcome.Greeting) && fruitless(t, o) >= limit.Fruitless
}

// Note updates a thread with the first outcome of a request. The prompt is nil unless that asks for a yes.
func Note(t *pb.Thread, r *pb.Request, o *pb.Outcome, prompt *pb.Prompt) {
	t.Remarked = o.Reason == string(outcome.Remarked)
	if t.Remarked || o.Reason == string(outcome.Greeting) {
		return
	}
	if o.Status == outcome.NeedsInfo {
		t.Fruitless, t.Asked = fruitless(t, o), append(t.Asked, topic(o))
	} else {
		t.Fruitless, t.Asked = 0, nil
	}
	t.Latest, t.Question, t.Prompt, t.Acted, t.Superseded = nil, nil, nil, false, false
	if r.State != nil && r.Header.GetRequester().Identity() != "" && o.Reason != string(outcome.Withdrawn) {
		t.Latest = r
	}
	switch {
	case t.Latest != nil && o.Status == outcome.NeedsInfo:
		t.Question, t.Prompt = cmp.Or(o.Question, &pb.Question{}), prompt
	case t.Latest != nil && o.Status == outcome.AwaitingApproval:
		t.Waiting = append(t.Waiting, r)
	default:
		Close(t, o)
	}
}

// Close updates a thread with a request's final outcome, which may come long after its turn.
func Close(t *pb.Thread, o *pb.Outcome) {
	t.Waiting = slices.DeleteFunc(t.Waiting, func(r *pb.Request) bool { return r.Header.GetTicketId() == o.TicketId })
	if o.Status == outcome.Escalated || o.Status == outcome.Quarantined {
		t.WithPerson = true
	}
	if t.Latest.GetHeader().GetTicketId() == o.TicketId {
		t.Acted, t.Superseded = slices.ContainsFunc(o.Effects, tool.ChangesRecords), o.Reason == string(outcome.Superseded)
	}
}
