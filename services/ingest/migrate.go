package ingest

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// vouch is the bus.Vouch for the first release's unsigned records.
func vouch(ctx context.Context, log records.Witness, name records.Name, m proto.Message) error {
	return recordCheck{log: log, name: name}.run(ctx, m)
}

// VouchRestored is the bus.Vouch for those in a backup, whose log was copied later and may be ahead of them.
func VouchRestored(ctx context.Context, log records.Witness, name records.Name, m proto.Message) error {
	return recordCheck{log: log, name: name, mayLag: true}.run(ctx, m)
}

// A recordCheck compares one unsigned record with the audit log.
type recordCheck struct {
	log    records.Witness
	name   records.Name
	mayLag bool
}

func (k recordCheck) run(ctx context.Context, m proto.Message) error {
	switch m := m.(type) {
	case *pb.TicketRecord:
		return k.ticket(ctx, m)
	case *pb.ConversationRecord:
		return k.conversation(ctx, m)
	case *pb.ReplyCount, *pb.DeliveryRecord, *pb.CustodyRecord: // the log has nothing on these, and they can't start a ticket
		return nil
	default:
		return records.Disproof("the first release kept no such record")
	}
}

// allegedID returns the id of the ticket that a record is about, or nothing if that doesn't fit its subject.
func allegedID(name records.Name, r *pb.TicketRecord) string {
	id := cmp.Or(name.Key, r.Header.GetTicketId(), r.Outcome.GetTicketId(), r.Message.GetHeader().GetTicketId())
	if records.KeyDigest(id) != name.Digest {
		return ""
	}
	return id
}

func (k recordCheck) ticket(ctx context.Context, r *pb.TicketRecord) error {
	id := allegedID(k.name, r)
	switch {
	case id == "" || r.Format != 1 || r.Consent != nil:
		return records.Disproof("it is no record of the ticket that its subject names")
	case r.Erased && r.Outcome.GetFinal() && r.Header == nil && r.Message == nil && r.Stranded == nil && r.Quarantined == nil:
		return nil // all that it can do is reject its id
	}
	h, err := readHistory(ctx, k.log, k.name.Tenant, id)
	switch {
	case err != nil:
		return err
	case h.ticket == nil && (r.Outcome.GetStatus() != outcome.Ignored || r.Message != nil || r.Stranded != nil):
		return records.Disproof("the audit log has no acceptance of its ticket")
	case h.ticket != nil && !h.bearsOutTicket(r):
		return records.Disproof("its ticket is not the one that the audit log has")
	case !h.bearsOutOutcome(r.Outcome, k.mayLag):
		return records.Disproof("its outcome is not the latest that the audit log has")
	default:
		return nil
	}
}

func (h history) bearsOutTicket(r *pb.TicketRecord) bool {
	sameHeader := func(header *pb.Header) bool {
		logged := h.header(header.GetAttempt())
		logged.Traceparent = header.GetTraceparent()
		return proto.Equal(header, logged) && header.Attempt <= h.restarts+1
	}
	sameMessage := func(m *pb.Accepted) bool {
		text := m.GetUntrustedInput()
		return m == nil || sameHeader(m.Header) && m.Arrival != nil && m.Thread == nil && (h.released || !m.Released) &&
			text.GetSubject() == h.ticket.Subject && text.GetBody() == h.ticket.Body && text.GetHtmlPart() == ""
	}
	return bytes.Equal(r.Digest, intake.Digest(h.ticket)) && r.ConversationId == h.ticket.ConversationId &&
		(r.Header == nil || sameHeader(r.Header)) && sameMessage(r.Message) && sameMessage(r.Stranded)
}

func (h history) bearsOutOutcome(o *pb.Outcome, mayLag bool) bool {
	if !mayLag {
		return proto.Equal(o, h.current())
	}
	logged := proto.CloneOf(h.outcomes[o.GetSeq()])
	if logged != nil && h.restarts > 0 {
		logged.Final = logged.Final && o.GetFinal()
	}
	return proto.Equal(o, logged)
}

func (k recordCheck) conversation(ctx context.Context, c *pb.ConversationRecord) error {
	hasPrompt := slices.ContainsFunc(slices.Collect(maps.Values(c.Threads)), func(t *pb.Thread) bool { return t.GetPrompt() != nil })
	if c.Format != 1 || len(c.Said) > 0 || hasPrompt { // the first release kept neither
		return records.Disproof("it is no record of a conversation")
	}
	for _, turn := range c.Line {
		if _, err := k.member(ctx, turn.TicketId, turn.Identity); err != nil {
			return err
		}
	}
	maps.DeleteFunc(c.Threads, func(_ string, t *pb.Thread) bool { return !current(t) }) // nothing reads those
	for identity, t := range c.Threads {
		for _, waiting := range t.Waiting {
			if err := k.request(ctx, identity, waiting, nil); err != nil {
				return err
			}
		}
		if t.Latest == nil && t.Question == nil {
			continue
		}
		if err := k.request(ctx, identity, t.Latest, t.Question); err != nil {
			return err
		}
	}
	return nil
}

// member returns the history of a ticket, which must be that requester's and of this conversation.
func (k recordCheck) member(ctx context.Context, id, identity string) (history, error) {
	h, err := readHistory(ctx, k.log, k.name.Tenant, id)
	if err == nil && (h.ticket == nil || records.KeyDigest(h.ticket.ConversationId) != k.name.Digest || h.ticket.Requester.Identity() != identity) {
		err = records.Disproof("it names a ticket that the audit log doesn't have in this conversation, from this requester")
	}
	return h, err
}

// request checks what a later message may take up: the intent, the slots, and the question that was asked, if any.
func (k recordCheck) request(ctx context.Context, identity string, r *pb.Request, q *pb.Question) error {
	h, err := k.member(ctx, r.GetHeader().GetTicketId(), identity)
	if err != nil {
		return err
	}
	found := &pb.State{UntrustedSlots: r.State.GetUntrustedSlots(), Mentions: r.State.GetMentions()}
	sameFinding := slices.ContainsFunc(h.found, func(logged *pb.State) bool { return proto.Equal(logged, found) })
	sameOutcome := slices.ContainsFunc(slices.Collect(maps.Values(h.outcomes)), func(o *pb.Outcome) bool {
		asked := o.Status == outcome.NeedsInfo && proto.Equal(q, cmp.Or(o.Question, &pb.Question{}))
		return o.Intent == r.Header.Intent && (q == nil || asked)
	})
	if !sameFinding || !sameOutcome || r.Header.Tenant != h.tenant || !proto.Equal(r.Header.Requester, h.ticket.Requester) {
		return records.Disproof("it holds a request or a question that the audit log doesn't have")
	}
	return nil
}
