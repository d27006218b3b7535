package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/understand/dialogue"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// rememberedIDs is far more of one conversation's tickets than are ever being accepted at once.
const rememberedIDs = 64

// A conversation lets its tickets into the pipeline one at a time, so that each is read knowing the outcome of the last.
// Its methods do no I/O, and each is safe to repeat. Those that edit the record report whether they changed it.
type conversation struct{ *pb.ConversationRecord }

// isRecent reports whether something at that time still counts in a conversation.
func isRecent(at *timestamppb.Timestamp) bool {
	return time.Since(at.AsTime()) < limit.ConversationExpiry
}

// taken reports whether people have the conversation.
func (c conversation) taken() bool { return isRecent(c.TakenAt) }

// place returns a ticket's index in the line, or -1. At 0, it is the ticket's turn.
func (c conversation) place(ticketID string) int {
	return slices.IndexFunc(c.Line, func(turn *pb.Turn) bool { return turn.TicketId == ticketID })
}

// hasJoined reports whether join has counted a ticket.
func (c conversation) hasJoined(ticketID string) bool {
	return slices.Contains(c.LatestIds, ticketID) || c.place(ticketID) >= 0
}

// join puts a new ticket at the end of the line. If the line is full, people take the conversation and the ticket stays out.
// With handBack, the ticket first returns the conversation from people to Interlock.
func (c conversation) join(m *pb.Accepted, handBack bool) bool {
	h := m.Header
	if c.hasJoined(h.TicketId) {
		return false
	}
	c.addToTranscript(m)
	if handBack {
		c.TakenAt = nil
		for _, thread := range c.Threads {
			thread.WithPerson = false
		}
	}
	c.Tickets++
	c.LatestIds = appendKeepingLast(c.LatestIds, h.TicketId, rememberedIDs)
	if len(c.Line) >= limit.QueuedMessages {
		c.TakenAt = timestamppb.Now()
		return true
	}
	c.addTurn(h)
	return true
}

// rejoin puts a ticket's new attempt in the line. It undoes the last attempt's hand-over, but not an agent's reply.
// The ticket stays out if another has followed it, since that one may have taken the request back.
func (c conversation) rejoin(h *pb.Header) bool {
	isLatest := len(c.LatestIds) > 0 && c.LatestIds[len(c.LatestIds)-1] == h.TicketId
	if c.place(h.TicketId) >= 0 || !isLatest {
		return false
	}
	if thread := c.Threads[h.Requester.Identity()]; thread != nil {
		thread.WithPerson = false
	}
	c.addTurn(h)
	return true
}

func (c conversation) addTurn(h *pb.Header) {
	c.Line = append(c.Line, &pb.Turn{TicketId: h.TicketId, Identity: h.Requester.Identity(), Position: c.Tickets})
}

// isActive reports whether a thread still counts. One with a plan that waits for approval never expires.
func isActive(thread *pb.Thread) bool {
	return isRecent(thread.GetUpdatedAt()) || len(thread.GetWaiting()) > 0
}

func (c conversation) dropExpiredThreads() {
	maps.DeleteFunc(c.Threads, func(_ string, thread *pb.Thread) bool { return !isActive(thread) })
}

// thread returns a copy of a requester's thread, which is empty if they have no active one.
func (c conversation) thread(identity string) *pb.Thread {
	thread := &pb.Thread{}
	if isActive(c.Threads[identity]) {
		proto.Merge(thread, c.Threads[identity])
	}
	thread.WithPerson = thread.WithPerson || c.taken() || len(thread.Waiting) >= limit.WaitingPlans
	return thread
}

// outcomeKey tells one of a tenant's outcomes from all others.
func outcomeKey(o *pb.Outcome) string { return fmt.Sprint(o.Seq, " ", o.TicketId) }

// noteOutcome applies an outcome to its requester's thread, and takes its ticket out of the line.
func (c conversation) noteOutcome(request *pb.Request, o *pb.Outcome, prompt *pb.Prompt) bool {
	identity := request.Header.GetRequester().Identity()
	place := c.place(o.TicketId)
	if place >= 0 { // prefer the line's copy, since a result that names only its ticket has no requester
		identity = c.Line[place].Identity
	}
	c.dropExpiredThreads()
	thread := cmp.Or(c.Threads[identity], &pb.Thread{})
	switch {
	case place >= 0:
		c.Line = slices.Delete(c.Line, place, place+1)
		c.PassedBy = outcomeKey(o)
		dialogue.ApplyFirstOutcome(thread, request, o, prompt)
	case o.Final && waitsFor(thread, o.TicketId):
		dialogue.ApplyFinalOutcome(thread, o)
	default:
		return false
	}
	thread.UpdatedAt = timestamppb.Now()
	c.putThread(identity, thread)
	return true
}

// putThread keeps a requester's thread. If there is no room for another, people take the conversation instead.
func (c conversation) putThread(identity string, thread *pb.Thread) {
	if c.Threads[identity] == nil && len(c.Threads) >= limit.ConversationThreads {
		c.TakenAt = thread.UpdatedAt
		return
	}
	if c.Threads == nil {
		c.Threads = map[string]*pb.Thread{}
	}
	c.Threads[identity] = thread
}

// awaits reports whether the conversation has yet to note a ticket's final outcome.
func (c conversation) awaits(ticketID string) bool {
	for _, thread := range c.Threads {
		if waitsFor(thread, ticketID) {
			return true
		}
	}
	return c.place(ticketID) >= 0
}

// waitsFor reports whether a ticket's plan is among those of a thread that wait for approval.
func waitsFor(thread *pb.Thread, ticketID string) bool {
	return slices.ContainsFunc(thread.Waiting, func(r *pb.Request) bool { return r.Header.GetTicketId() == ticketID })
}

// hasOtherVerified reports whether a verified requester other than this one has written in the conversation.
func (c conversation) hasOtherVerified(identity string) bool {
	identities := slices.Collect(maps.Keys(c.Threads))
	for _, turn := range c.Line { // a requester has no thread until their first outcome
		identities = append(identities, turn.Identity)
	}
	return slices.ContainsFunc(identities, func(other string) bool { return other != "" && other != identity })
}

// forget drops what the conversation has of a ticket. Its requester's thread goes too, unless another ticket needs that.
func (c conversation) forget(h *pb.Header) bool {
	before := len(c.Said)
	c.Said = slices.DeleteFunc(c.Said, func(said *pb.Said) bool { return said.TicketId == h.TicketId })
	identity := h.Requester.Identity()
	thread := c.Threads[identity]
	aboutAnotherTicket := thread.GetLatest() != nil && thread.Latest.Header.GetTicketId() != h.TicketId
	if thread == nil || identity == "" || aboutAnotherTicket {
		return len(c.Said) < before
	}
	if len(thread.Waiting) > 0 { // keep the plans that wait, and leave later messages to people
		thread.Latest = nil
		thread.Question = nil
		thread.Prompt = nil
		thread.WithPerson = true
		return true
	}
	// If people had the thread, they must keep the conversation once the thread is gone.
	if thread.WithPerson && thread.UpdatedAt.AsTime().After(c.TakenAt.AsTime()) {
		c.TakenAt = thread.UpdatedAt
	}
	delete(c.Threads, identity)
	return true
}

// inProgress reports whether the conversation waits for a ticket, an approval or an answer.
func (c conversation) inProgress() bool {
	for _, thread := range c.Threads {
		if thread.Question != nil || len(thread.Waiting) > 0 {
			return true
		}
	}
	return len(c.Line) > 0
}

// resetForPeople empties a conversation whose record may be out of date, and gives it to people.
// Otherwise a "yes" to a later question could confirm an earlier one.
func (c conversation) resetForPeople() {
	c.Line = nil
	c.Threads = nil
	c.TakenAt = timestamppb.Now()
}
