package dialogue

import (
	"maps"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/outcome"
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
	case latest == nil && thread != nil && Message{Text: alone.State.UntrustedInput}.only(greetings): // with its subject
		return alone, outcome.Greeting
	case latest == nil:
		return alone, ""
	}
	f := following{m, thread, alone}
	switch bearing := m.On(latest, true); {
	case bearing == Retracts:
		return f.retract()
	case thread.Question != nil:
		return f.answer(), ""
	case bearing == Changes && thread.Acted:
		return alone, outcome.TooLate
	case bearing == Changes:
		return f.change(), ""
	case len(thread.Waiting) > 0 && f.nudges():
		return f.resume(nil), outcome.Remarked
	default:
		return alone, ""
	}
}

// Supersedes reports whether the message ends one of a thread's waiting plans.
func (m Message) Supersedes(thread *pb.Thread, waiting *pb.Request) bool {
	return m.On(waiting, waiting.Header.GetTicketId() == thread.GetLatest().GetHeader().GetTicketId()) != Aside
}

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

// retract never runs a skill while a request is open: "cancel my request for 1002" must not cancel the order.
func (f following) retract() (*pb.Request, outcome.Reason) {
	t := f.thread
	switch open := t.Question != nil || t.Superseded || len(t.Waiting) > 0; {
	case t.Acted:
		return f.alone, outcome.TooLate
	case !open && f.understood():
		return f.alone, ""
	case f.asks() || f.addsTo(t.Latest) || !f.short() || f.has(corrections):
		return f.doubt("it withdraws a request, and may make another"), ""
	default:
		return f.resume(nil), outcome.Withdrawn
	}
}

func (f following) answer() *pb.Request {
	q := f.thread.Question
	slots, plainly := f.answers(q)
	switch {
	case q.Confirmation != "" && f.agrees():
		r := f.resume(nil)
		r.State.Confirmed = q.Confirmation
		return r
	case plainly:
		return f.resume(slots)
	case f.sameIntent() && !f.negates():
		return f.resume(f.Slots)
	case f.understood() && !f.sameIntent():
		return f.alone
	default:
		return f.resume(slots) // with none, the skill asks again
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

func (f following) nudges() bool {
	return f.short() && !f.addsTo(f.thread.Latest) && (f.has(nudges) && !f.has(additions) || len(f.rest(yeses)) == 0 || f.sameIntent() && f.latestWaits())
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
