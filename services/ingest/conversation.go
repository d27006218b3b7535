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

// A conversation lets its tickets into the pipeline one at a time, each knowing what came of the last.
// Its methods do no I/O, and each is safe to repeat.
type conversation struct{ *pb.ConversationRecord }

func recent(at *timestamppb.Timestamp) bool { return time.Since(at.AsTime()) < limit.Memory }

func (c conversation) taken() bool { return recent(c.TakenAt) }

func (c conversation) place(ticket string) int {
	return slices.IndexFunc(c.Line, func(t *pb.Turn) bool { return t.TicketId == ticket })
}

// knows reports whether a ticket has been given its number.
func (c conversation) knows(ticket string) bool {
	return slices.Contains(c.LatestIds, ticket) || c.place(ticket) >= 0
}

// join puts a new ticket at the end of the line. If that is full, people take the conversation and the ticket stays out.
func (c conversation) join(m *pb.Accepted, handBack bool) bool {
	h := m.Header
	if c.knows(h.TicketId) {
		return false
	}
	c.remember(m)
	if handBack {
		c.TakenAt = nil
		for _, t := range c.Threads {
			t.WithPerson = false
		}
	}
	c.Tickets++
	c.LatestIds = append(c.LatestIds[max(0, len(c.LatestIds)+1-rememberedIDs):], h.TicketId)
	if len(c.Line) >= limit.Line {
		c.TakenAt = timestamppb.Now()
		return true
	}
	c.Line = append(c.Line, &pb.Turn{TicketId: h.TicketId, Identity: h.Requester.Identity(), Position: c.Tickets})
	return true
}

// rejoin gives a ticket's new attempt a turn. It undoes the last one's hand-over, but not an agent's reply.
// A ticket stays out if any has followed it, since that one may have taken the request back.
func (c conversation) rejoin(h *pb.Header) bool {
	if c.place(h.TicketId) >= 0 || len(c.LatestIds) == 0 || c.LatestIds[len(c.LatestIds)-1] != h.TicketId {
		return false
	}
	if t := c.Threads[h.Requester.Identity()]; t != nil {
		t.WithPerson = false
	}
	c.Line = append(c.Line, &pb.Turn{TicketId: h.TicketId, Identity: h.Requester.Identity(), Position: c.Tickets})
	return true
}

func current(t *pb.Thread) bool { return recent(t.GetUpdatedAt()) || len(t.GetWaiting()) > 0 }

// thread returns a copy of where a requester stands.
func (c conversation) thread(identity string) *pb.Thread {
	t := &pb.Thread{}
	if current(c.Threads[identity]) {
		proto.Merge(t, c.Threads[identity])
	}
	t.WithPerson = t.WithPerson || c.taken() || len(t.Waiting) >= limit.WaitingPlans
	return t
}

func nameOf(o *pb.Outcome) string { return fmt.Sprint(o.Seq, " ", o.TicketId) }

// pass notes an outcome, and takes its ticket out of the line.
func (c conversation) pass(request *pb.Request, o *pb.Outcome, prompt *pb.Prompt) bool {
	identity, place := request.Header.GetRequester().Identity(), c.place(o.TicketId)
	if place >= 0 { // a result that names only its ticket has no requester
		identity = c.Line[place].Identity
	}
	maps.DeleteFunc(c.Threads, func(_ string, t *pb.Thread) bool { return !current(t) })
	t := cmp.Or(c.Threads[identity], &pb.Thread{})
	switch {
	case place >= 0:
		c.Line, c.PassedBy = slices.Delete(c.Line, place, place+1), nameOf(o)
		dialogue.Note(t, request, o, prompt)
	case o.Final && waitsFor(t, o.TicketId):
		dialogue.Close(t, o)
	default:
		return false
	}
	if t.UpdatedAt = timestamppb.Now(); c.Threads[identity] == nil && len(c.Threads) >= limit.Threads {
		c.TakenAt = t.UpdatedAt
	} else if c.Threads == nil {
		c.Threads = map[string]*pb.Thread{identity: t}
	} else {
		c.Threads[identity] = t
	}
	return true
}

// awaits reports whether the conversation has yet to note a ticket's last outcome.
func (c conversation) awaits(ticket string) bool {
	for _, t := range c.Threads {
		if waitsFor(t, ticket) {
			return true
		}
	}
	return c.place(ticket) >= 0
}

func waitsFor(t *pb.Thread, ticket string) bool {
	return slices.ContainsFunc(t.Waiting, func(r *pb.Request) bool { return r.Header.GetTicketId() == ticket })
}

// forget drops what the conversation has of a ticket. Its requester's thread goes too, unless another ticket needs that.
func (c conversation) forget(h *pb.Header) bool {
	before := len(c.Said)
	c.Said = slices.DeleteFunc(c.Said, func(s *pb.Said) bool { return s.TicketId == h.TicketId })
	identity := h.Requester.Identity()
	t := c.Threads[identity]
	if t == nil || identity == "" || t.Latest != nil && t.Latest.Header.GetTicketId() != h.TicketId {
		return len(c.Said) < before
	}
	if len(t.Waiting) > 0 {
		t.Latest, t.Question, t.Prompt, t.WithPerson = nil, nil, nil, true
		return true
	}
	if t.WithPerson && t.UpdatedAt.AsTime().After(c.TakenAt.AsTime()) { // it stays with them
		c.TakenAt = t.UpdatedAt
	}
	delete(c.Threads, identity)
	return true
}

// underWay reports whether the conversation waits for a ticket, an approval or an answer.
func (c conversation) underWay() bool {
	for _, t := range c.Threads {
		if t.Question != nil || len(t.Waiting) > 0 {
			return true
		}
	}
	return len(c.Line) > 0
}

// breakOff gives people a conversation that may have moved on unseen. Otherwise a "yes" to a later question could confirm an earlier one.
func (c conversation) breakOff() { c.Line, c.Threads, c.TakenAt = nil, nil, timestamppb.Now() }
