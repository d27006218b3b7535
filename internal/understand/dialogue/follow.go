package dialogue

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// maxRemarkWords bounds a message that is only shown to an approver. A longer one may also hold a request that no hint found.
const maxRemarkWords = 25

// The doubts with which a message is handed over to a person.
const (
	doubtMayWithdraw   = "it may withdraw or change a request"
	doubtUnclearChange = "it changes a request, and how is not clear"
)

// Follow returns the request that a message makes in a thread, given the one that it would make alone.
// The request is never nil. If there is a reason too, the ticket ends with that reason and runs no skill.
func (m Message) Follow(thread *pb.Thread, alone *pb.Request) (*pb.Request, outcome.Reason) {
	f := followUp{Message: m, thread: thread, alone: alone}
	switch {
	case thread == nil:
		return alone, ""
	case thread.WithPerson:
		return alone, outcome.WithPerson
	case thread.Latest == nil:
		return f.withoutLatestRequest()
	default:
		return f.afterLatestRequest()
	}
}

// A followUp is a message in its thread.
type followUp struct {
	Message
	thread *pb.Thread
	alone  *pb.Request // what the message would ask for if it had no thread
}

func (f followUp) withoutLatestRequest() (*pb.Request, outcome.Reason) {
	withSubject := Message{Text: f.alone.GetState().GetUntrustedInput()}
	switch {
	case f.retractsWaitingRequest():
		return f.alone, outcome.Withdrawn
	case withSubject.saysOnly(greetings):
		return f.alone, outcome.Greeting
	default:
		return f.alone, ""
	}
}

func (f followUp) afterLatestRequest() (*pb.Request, outcome.Reason) {
	thread, latest := f.thread, f.thread.Latest
	bearing := f.BearingOn(thread, latest)
	corrects := bearing == pb.Bearing_BEARING_CORRECTS
	questionIsOpen := thread.Question != nil
	switch {
	case f.Confirms(thread):
		request := f.resume(nil)
		request.State.Confirmed = thread.Question.Confirmation
		return request, ""
	case bearing == pb.Bearing_BEARING_RETRACTS || f.retractsWaitingRequest():
		return f.retract()
	case questionIsOpen && f.answersNo(latest):
		return f.retract()
	case questionIsOpen:
		return f.answer(), ""
	case thread.Acted && (corrects || f.mayRetract() || f.mayChange(latest)):
		return f.alone, outcome.TooLate
	case corrects && f.addsSlotValueTo(latest):
		return f.resume(f.Slots), ""
	case corrects:
		return f.handOver(doubtMayWithdraw), ""
	case len(thread.Waiting) > 0:
		return f.whilePlanWaits(bearing)
	case f.mayChange(latest):
		return f.change(), ""
	case thread.Superseded && f.mayRetract():
		return f.handOver(doubtMayWithdraw), ""
	default:
		return f.alone, ""
	}
}

// hasClearIntent reports whether the intent model was sure of the message on its own.
func (f followUp) hasClearIntent() bool { return f.alone.State.Doubt == "" }

// hasSameIntent reports whether the message clearly has the intent of the latest request.
func (f followUp) hasSameIntent() bool {
	return f.hasClearIntent() && f.alone.Header.Intent == f.thread.Latest.Header.GetIntent()
}

// hasOtherIntent reports whether the message clearly has another intent than the latest request.
func (f followUp) hasOtherIntent() bool { return f.hasClearIntent() && !f.hasSameIntent() }

func (f followUp) retractsWaitingRequest() bool {
	return slices.ContainsFunc(f.thread.Waiting, func(waiting *pb.Request) bool {
		return f.BearingOn(f.thread, waiting) == pb.Bearing_BEARING_RETRACTS
	})
}

func (f followUp) retract() (*pb.Request, outcome.Reason) {
	if f.thread.Acted {
		return f.alone, outcome.TooLate
	}
	return f.resume(nil), outcome.Withdrawn
}

// answer reads a reply to the open question that is neither a yes nor a no.
// Only a clear request for something else closes the question.
func (f followUp) answer() *pb.Request {
	slots, nothingElse := f.answerTo(f.thread.Question)
	switch {
	case nothingElse:
		return f.resume(slots)
	case f.mayRetract():
		return f.handOver(doubtMayWithdraw)
	case f.hasSameIntent() && !f.negates():
		return f.resume(f.Slots)
	case f.hasOtherIntent() && !f.acknowledges():
		return f.alone
	default:
		return f.resume(slots) // with no slot values, the skill asks again
	}
}

// acknowledges reports whether a message may be an answer or thanks, whatever intent was found in it.
func (f followUp) acknowledges() bool {
	words := normalise(f.Text)
	startsWithYesOrNo := affirmations.match(words) > 0 || denials.match(words) == 1
	answersOrThanks := startsWithYesOrNo || f.has(gratitude) || f.isCourtesy(f.thread.Latest)
	if f.StockReply {
		return answersOrThanks || f.thread.Question.Confirmation != ""
	}
	return answersOrThanks && len(f.Slots) == 0 && !f.hasQuestionMark()
}

// whilePlanWaits reads a message that the approvers have been shown, and that has ended no plan.
// If it could be a retraction, it runs no skill: "cancel my request for 1002, or whatever" must not cancel the order.
func (f followUp) whilePlanWaits(bearing pb.Bearing) (*pb.Request, outcome.Reason) {
	switch {
	case f.isOnlyRemark():
		return f.resume(nil), outcome.Remarked
	case f.mayRetract():
		return f.handOver(doubtMayWithdraw), ""
	case bearing == pb.Bearing_BEARING_DOUBTS && !f.asksForSomethingElse():
		return f.handOver(doubtMayWithdraw), ""
	default:
		return f.alone, ""
	}
}

// change reads a message that has a hint of changing the latest request.
func (f followUp) change() *pb.Request {
	givesNewValue := f.addsSlotValueTo(f.thread.Latest) && !f.negates()
	switch {
	case f.asksForSomethingElse():
		return f.alone
	case givesNewValue && (f.hasSameIntent() || f.hasNothingBesides(hedges, corrections)):
		return f.resume(f.Slots)
	default:
		return f.handOver(doubtUnclearChange)
	}
}

// asksForSomethingElse reports whether the message has another intent, and more words than a bare correction has.
func (f followUp) asksForSomethingElse() bool {
	return f.hasOtherIntent() && !f.hasNothingBesides(hedges, corrections)
}

// isOnlyRemark reports whether the message is only about a plan that waits, and so needs nobody but the approver.
func (f followUp) isOnlyRemark() bool {
	if len(strings.Fields(f.Text)) > maxRemarkWords || f.addsSlotValueTo(f.thread.Latest) {
		return false
	}
	aboutPlan := f.has(progressQuestions) || f.mayRetract() || slices.ContainsFunc(f.thread.Waiting, f.mentionsActionOf)
	if aboutPlan && !f.has(additions) {
		return true
	}
	if f.isCourtesy(f.thread.Latest) || f.hasNothingBesides(yeses) {
		return true
	}
	return f.hasSameIntent() && f.latestRequestWaits()
}

func (f followUp) latestRequestWaits() bool {
	lastWaiting := f.thread.Waiting[len(f.thread.Waiting)-1]
	return lastWaiting.Header.GetTicketId() == f.thread.Latest.Header.GetTicketId()
}

// handOver returns the message's own request with a doubt, which sends the ticket to a person.
func (f followUp) handOver(doubt string) *pb.Request {
	request := proto.CloneOf(f.alone)
	request.State.Doubt = doubt
	return request
}

// resume returns the thread's latest request as this ticket's, with the message's text and the given slot values added.
func (f followUp) resume(slots map[string]*pb.SlotValues) *pb.Request {
	latest := f.thread.Latest
	request := proto.CloneOf(f.alone)
	request.Header.Intent = latest.Header.GetIntent()
	request.Header.Language = latest.Header.GetLanguage() // an answer such as "2" is in no language

	state := request.State
	state.Doubt = latest.State.GetDoubt()
	state.Locale = latest.State.GetLocale()
	text := latest.State.GetUntrustedInput() + "\n" + f.Text
	state.UntrustedInput = strings.ToValidUTF8(text[max(0, len(text)-limit.ExcerptBytes):], "")
	state.UntrustedSlots = map[string]*pb.SlotValues{}
	maps.Copy(state.UntrustedSlots, latest.State.GetUntrustedSlots())
	maps.Copy(state.UntrustedSlots, slots)
	return request
}
