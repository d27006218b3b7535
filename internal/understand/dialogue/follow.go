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

// shortWords bounds a message that is settled without a skill or a person. A longer one may hold more than we saw.
const shortWords = 25

// Follow returns the request that a message makes in a thread, given the one that it would make alone.
// With a reason, the ticket ends there. The request is never nil.
func (m Message) Follow(thread *pb.Thread, alone *pb.Request) (*pb.Request, outcome.Reason) {
	latest := thread.GetLatest()
	switch {
	case thread.GetWithPerson():
		return alone, outcome.WithPerson
	case latest == nil && following{m, thread, alone}.retractsWaiting():
		return alone, outcome.Withdrawn
	case latest == nil && thread != nil && Message{Text: alone.State.UntrustedInput}.only(greetings): // with its subject
		return alone, outcome.Greeting
	case latest == nil:
		return alone, ""
	}
	f := following{m, thread, alone}
	switch bearing := m.On(thread, latest); {
	case m.Confirms(thread):
		r := f.resume(nil)
		r.State.Confirmed = thread.Question.Confirmation
		return r, ""
	case bearing == pb.Bearing_BEARING_RETRACTS || f.retractsWaiting() || thread.Question != nil && m.declines(latest):
		return f.retract()
	case thread.Question != nil:
		return f.answer(), ""
	case thread.Acted && (bearing == pb.Bearing_BEARING_CORRECTS || m.mayRetract() || m.mayChange(latest)):
		return alone, outcome.TooLate
	case bearing == pb.Bearing_BEARING_CORRECTS && m.addsTo(latest):
		return f.resume(m.Slots), ""
	case bearing == pb.Bearing_BEARING_CORRECTS:
		return f.doubt(mayWithdraw), ""
	case len(thread.Waiting) > 0:
		return f.whileWaiting(bearing)
	case m.mayChange(latest):
		return f.change(), ""
	case thread.Superseded && m.mayRetract():
		return f.doubt(mayWithdraw), ""
	default:
		return alone, ""
	}
}

const mayWithdraw = "it may withdraw or change a request"

type following struct {
	Message
	thread *pb.Thread
	alone  *pb.Request
}

func (f following) understood() bool { return f.alone.State.Doubt == "" }
func (f following) sameIntent() bool {
	return f.understood() && f.alone.Header.Intent == f.thread.Latest.Header.GetIntent()
}
func (f following) short() bool { return len(strings.Fields(f.Text)) <= shortWords }

func (f following) retractsWaiting() bool {
	return slices.ContainsFunc(f.thread.GetWaiting(), func(r *pb.Request) bool { return f.On(f.thread, r) == pb.Bearing_BEARING_RETRACTS })
}

func (f following) retract() (*pb.Request, outcome.Reason) {
	if f.thread.Acted {
		return f.alone, outcome.TooLate
	}
	return f.resume(nil), outcome.Withdrawn
}

// answer reads what is neither a yes nor a no. Only a clear request for something else closes the question.
func (f following) answer() *pb.Request {
	slots, plainly := f.answers(f.thread.Question)
	switch {
	case plainly:
		return f.resume(slots)
	case f.mayRetract():
		return f.doubt(mayWithdraw)
	case f.sameIntent() && !f.negates():
		return f.resume(f.Slots)
	case f.understood() && !f.sameIntent() && !f.acknowledges():
		return f.alone
	default:
		return f.resume(slots) // with none, the skill asks again
	}
}

// acknowledges reports whether a message may be an answer or thanks, whatever intent was found in it.
func (f following) acknowledges() bool {
	words := normalise(f.Text)
	answers := affirmations.match(words) > 0 || denials.match(words) == 1
	polite := answers || f.has(gratitude) || f.isCourtesy(f.thread.Latest)
	if f.StockReply {
		return polite || f.thread.Question.Confirmation != ""
	}
	return polite && len(f.Slots) == 0 && !f.asks()
}

// whileWaiting reads a message that the approvers have been shown, and that has ended no plan.
// If it could be a retraction, it runs no skill: "cancel my request for 1002, or whatever" must not cancel the order.
func (f following) whileWaiting(bearing pb.Bearing) (*pb.Request, outcome.Reason) {
	switch {
	case f.onlyAboutPlan():
		return f.resume(nil), outcome.Remarked
	case f.mayRetract(), bearing == pb.Bearing_BEARING_DOUBTS && (!f.understood() || f.sameIntent() || len(f.rest(hedges, corrections)) == 0):
		return f.doubt(mayWithdraw), ""
	default:
		return f.alone, ""
	}
}

func (f following) change() *pb.Request {
	switch plain := len(f.rest(hedges, corrections)) == 0; {
	case f.addsTo(f.thread.Latest) && !f.negates() && (plain || f.sameIntent()):
		return f.resume(f.Slots)
	case f.understood() && !f.sameIntent() && !plain:
		return f.alone
	default:
		return f.doubt("it changes a request, and how is not clear")
	}
}

// onlyAboutPlan reports whether a message needs nobody but the approver.
func (f following) onlyAboutPlan() bool {
	if !f.short() || f.addsTo(f.thread.Latest) {
		return false
	}
	about := f.has(nudges) || f.mayRetract() || slices.ContainsFunc(f.thread.Waiting, f.mentions)
	return about && !f.has(additions) || f.isCourtesy(f.thread.Latest) || len(f.rest(yeses)) == 0 || f.sameIntent() && f.latestWaits()
}

func (f following) latestWaits() bool {
	return f.thread.Waiting[len(f.thread.Waiting)-1].Header.GetTicketId() == f.thread.Latest.Header.GetTicketId()
}

func (f following) doubt(why string) *pb.Request {
	r := proto.CloneOf(f.alone)
	r.State.Doubt = why
	return r
}

// resume returns the latest request as this ticket's, with more slot values.
func (f following) resume(slots map[string]*pb.SlotValues) *pb.Request {
	r, latest := proto.CloneOf(f.alone), f.thread.Latest
	h, state := r.Header, r.State
	h.Intent, h.Language = latest.Header.GetIntent(), latest.Header.GetLanguage() // "2" is in no language
	state.Doubt, state.Locale = latest.State.GetDoubt(), latest.State.GetLocale()
	text := latest.State.GetUntrustedInput() + "\n" + f.Text
	state.UntrustedInput = strings.ToValidUTF8(text[max(0, len(text)-limit.ExcerptBytes):], "")
	state.UntrustedSlots = map[string]*pb.SlotValues{}
	maps.Copy(state.UntrustedSlots, latest.State.GetUntrustedSlots())
	maps.Copy(state.UntrustedSlots, slots)
	return r
}
