package dialogue

import (
	"cmp"
	"slices"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// topicOf names what an outcome's question asks for. It is "" for a question that a skill words by itself.
func topicOf(o *pb.Outcome) string {
	if o.Question == nil {
		return ""
	}
	return o.Intent + " " + o.Question.Slot
}

// countFruitless returns how many questions will have led nowhere once the outcome has asked one more.
// A question led nowhere if the next one has no topic, or a topic that was asked about before.
func countFruitless(thread *pb.Thread, o *pb.Outcome) uint32 {
	topic := topicOf(o)
	if len(thread.GetAsked()) > 0 && (topic == "" || slices.Contains(thread.Asked, topic)) {
		return thread.Fruitless + 1
	}
	return thread.GetFruitless()
}

// AsksTooOften reports whether an outcome asks a question after so many have led nowhere that a person should take over.
func AsksTooOften(thread *pb.Thread, o *pb.Outcome) bool {
	asks := o.Status == outcome.NeedsInfo && o.Reason != string(outcome.Greeting)
	return asks && countFruitless(thread, o) >= limit.FruitlessQuestions
}

// ApplyFirstOutcome updates a thread with the first outcome of a request. The prompt is nil unless that outcome asks for a yes.
func ApplyFirstOutcome(thread *pb.Thread, request *pb.Request, o *pb.Outcome, prompt *pb.Prompt) {
	thread.Remarked = o.Reason == string(outcome.Remarked)
	if thread.Remarked || o.Reason == string(outcome.Greeting) {
		return // neither replaces the latest request
	}
	if o.Status == outcome.NeedsInfo {
		thread.Fruitless = countFruitless(thread, o)
		thread.Asked = append(thread.Asked, topicOf(o))
	} else {
		thread.Fruitless = 0
		thread.Asked = nil
	}

	forgetLatestRequest(thread)
	canBeResumed := request.State != nil && request.Header.GetRequester().Identity() != "" && o.Reason != string(outcome.Withdrawn)
	if canBeResumed {
		thread.Latest = request
	}
	switch {
	case canBeResumed && o.Status == outcome.NeedsInfo:
		thread.Question = cmp.Or(o.Question, &pb.Question{})
		thread.Prompt = prompt
	case canBeResumed && o.Status == outcome.AwaitingApproval:
		thread.Waiting = append(thread.Waiting, request)
	default:
		ApplyFinalOutcome(thread, o)
	}
}

func forgetLatestRequest(thread *pb.Thread) {
	thread.Latest = nil
	thread.Question = nil
	thread.Prompt = nil
	thread.Acted = false
	thread.Superseded = false
}

// ApplyFinalOutcome updates a thread with a request's final outcome, which may come after later requests have been answered.
func ApplyFinalOutcome(thread *pb.Thread, o *pb.Outcome) {
	thread.Waiting = slices.DeleteFunc(thread.Waiting, func(r *pb.Request) bool { return r.Header.GetTicketId() == o.TicketId })
	if o.Status == outcome.Escalated || o.Status == outcome.Quarantined {
		thread.WithPerson = true
	}
	if thread.Latest.GetHeader().GetTicketId() == o.TicketId {
		thread.Acted = slices.ContainsFunc(o.Effects, tool.ChangesRecords)
		thread.Superseded = o.Reason == string(outcome.Superseded)
	}
}
