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

// The first release didn't sign its records, so anyone with a login on the bus could have written one. Ingest signs such
// a record only if it agrees with the audit log. This file holds that comparison.

// checkUnsigned returns nil if one of the first release's records agrees with the audit log.
func checkUnsigned(ctx context.Context, log records.LogReader, name records.Name, m proto.Message) error {
	return recordCheck{log: log, name: name}.run(ctx, m)
}

// CheckRestoredRecord returns nil if an unsigned record in a backup agrees with the backup's audit log.
// The log was copied after the records, so it may have later outcomes than they do.
func CheckRestoredRecord(ctx context.Context, log records.LogReader, name records.Name, m proto.Message) error {
	return recordCheck{log: log, name: name, mayLag: true}.run(ctx, m)
}

// A recordCheck compares one unsigned record with the audit log.
type recordCheck struct {
	log  records.LogReader
	name records.Name
	// mayLag allows a record to have an earlier outcome than the log's latest.
	mayLag bool
}

func (rc recordCheck) run(ctx context.Context, m proto.Message) error {
	switch m := m.(type) {
	case *pb.TicketRecord:
		return rc.ticket(ctx, m)
	case *pb.ConversationRecord:
		return rc.conversation(ctx, conversation{m})
	case *pb.ReplyCount, *pb.DeliveryRecord, *pb.CustodyRecord: // the log has nothing on these, and they can't start a ticket
		return nil
	default:
		return records.Rejection("the first release kept no such record")
	}
}

// ticketIDOf returns the id of the ticket that an unverified record is about, or "" if that id doesn't fit the record's subject.
func ticketIDOf(name records.Name, r *pb.TicketRecord) string {
	id := cmp.Or(name.Key, r.Header.GetTicketId(), r.Outcome.GetTicketId(), r.Message.GetHeader().GetTicketId())
	if records.KeyDigest(id) != name.Digest {
		return ""
	}
	return id
}

func (rc recordCheck) ticket(ctx context.Context, r *pb.TicketRecord) error {
	id := ticketIDOf(rc.name, r)
	if id == "" || r.Format != 1 || r.Consent != nil {
		return records.Rejection("it is no record of the ticket that its subject names")
	}
	holdsMessage := r.Message != nil || r.Stranded != nil
	if r.Erased && r.Outcome.GetFinal() && r.Header == nil && !holdsMessage && r.Quarantined == nil {
		return nil // all that an erased record can do is get its id rejected
	}
	h, err := readHistory(ctx, rc.log, rc.name.Tenant, id)
	if err != nil {
		return err
	}
	onlyIgnored := r.Outcome.GetStatus() == outcome.Ignored && !holdsMessage // such a ticket is never accepted
	switch {
	case h.ticket == nil && !onlyIgnored:
		return records.Rejection("the audit log has no acceptance of its ticket")
	case h.ticket != nil && !h.matchesTicket(r):
		return records.Rejection("its ticket is not the one that the audit log has")
	case !h.matchesOutcome(r.Outcome, rc.mayLag):
		return records.Rejection("its outcome is not the latest that the audit log has")
	default:
		return nil
	}
}

func (h history) matchesTicket(r *pb.TicketRecord) bool {
	if !bytes.Equal(r.Digest, intake.Digest(h.ticket)) || r.ConversationId != h.ticket.ConversationId {
		return false
	}
	if r.Header != nil && !h.matchesHeader(r.Header) {
		return false
	}
	return h.matchesMessage(r.Message) && h.matchesMessage(r.Stranded)
}

func (h history) matchesHeader(header *pb.Header) bool {
	logged := h.header(header.GetAttempt())
	logged.Traceparent = header.GetTraceparent()
	return proto.Equal(header, logged) && header.Attempt <= h.restarts+1
}

// matchesMessage reports whether a record's copy of the message, if it has one, is what ingest would have stored.
func (h history) matchesMessage(m *pb.Accepted) bool {
	if m == nil {
		return true
	}
	if !h.matchesHeader(m.Header) || m.Arrival == nil || m.Thread != nil {
		return false
	}
	if m.Released && !h.released {
		return false
	}
	// The first release had no separate HTML part, so a record with one holds text that the log doesn't.
	text := m.GetUntrustedInput()
	return text.GetSubject() == h.ticket.Subject && text.GetBody() == h.ticket.Body && text.GetHtmlPart() == ""
}

func (h history) matchesOutcome(o *pb.Outcome, mayLag bool) bool {
	if !mayLag {
		return proto.Equal(o, h.latestOutcome())
	}
	logged := proto.CloneOf(h.outcomes[o.GetSeq()])
	if logged != nil && h.restarts > 0 { // a new attempt marks the last outcome as not final
		logged.Final = logged.Final && o.GetFinal()
	}
	return proto.Equal(o, logged)
}

func (rc recordCheck) conversation(ctx context.Context, c conversation) error {
	threads := slices.Collect(maps.Values(c.Threads))
	hasPrompt := slices.ContainsFunc(threads, func(thread *pb.Thread) bool { return thread.GetPrompt() != nil })
	if c.Format != 1 || len(c.Said) > 0 || hasPrompt { // the first release kept neither a transcript nor prompts
		return records.Rejection("it is no record of a conversation")
	}
	for _, turn := range c.Line {
		if _, err := rc.ticketInConversation(ctx, turn.TicketId, turn.Identity); err != nil {
			return err
		}
	}
	c.dropExpiredThreads() // nothing reads those, so they need no check
	for identity, thread := range c.Threads {
		for _, waiting := range thread.Waiting {
			if err := rc.request(ctx, identity, waiting, nil); err != nil {
				return err
			}
		}
		if thread.Latest == nil && thread.Question == nil {
			continue
		}
		if err := rc.request(ctx, identity, thread.Latest, thread.Question); err != nil {
			return err
		}
	}
	return nil
}

// ticketInConversation returns the history of a ticket, which must be that requester's and of the conversation being checked.
func (rc recordCheck) ticketInConversation(ctx context.Context, id, identity string) (history, error) {
	h, err := readHistory(ctx, rc.log, rc.name.Tenant, id)
	if err != nil {
		return h, err
	}
	if h.ticket == nil || records.KeyDigest(h.ticket.ConversationId) != rc.name.Digest || h.ticket.Requester.Identity() != identity {
		return h, records.Rejection("it names a ticket that the audit log doesn't have in this conversation, from this requester")
	}
	return h, nil
}

// request checks what a later message may build on: the intent, the slots, and the question that was asked, if any.
func (rc recordCheck) request(ctx context.Context, identity string, r *pb.Request, question *pb.Question) error {
	h, err := rc.ticketInConversation(ctx, r.GetHeader().GetTicketId(), identity)
	if err != nil {
		return err
	}
	found := &pb.State{UntrustedSlots: r.State.GetUntrustedSlots(), Mentions: r.State.GetMentions()}
	sameSlots := slices.ContainsFunc(h.found, func(logged *pb.State) bool { return proto.Equal(logged, found) })
	sameOutcome := slices.ContainsFunc(slices.Collect(maps.Values(h.outcomes)), func(o *pb.Outcome) bool {
		asked := o.Status == outcome.NeedsInfo && proto.Equal(question, cmp.Or(o.Question, &pb.Question{}))
		return o.Intent == r.Header.Intent && (question == nil || asked)
	})
	if !sameSlots || !sameOutcome || r.Header.Tenant != h.tenant || !proto.Equal(r.Header.Requester, h.ticket.Requester) {
		return records.Rejection("it holds a request or a question that the audit log doesn't have")
	}
	return nil
}
