package ingest

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/ingest/internal/channel"
)

// noMoreAttempts is above every real attempt, so that none of their results or claims counts.
const noMoreAttempts = math.MaxUint32

// A rebuilder makes, from the audit log, the replacement for a record that failed its check.
// Whatever was unfinished goes to a person, and nothing of it can run.
type rebuilder struct{ client *bus.Client }

// rebuild is given the unverified record in m, and leaves the replacement there.
func (rb rebuilder) rebuild(ctx context.Context, name records.Name, m proto.Message) (store bool, err error) {
	if r, ok := m.(*pb.TicketRecord); ok {
		id := ticketIDOf(name, r)
		if id == "" { // without the id the log can't be asked, so the bad record stays until a ticket with that id comes
			r.Reset()
			return false, nil
		}
		return true, rb.ticket(ctx, name.Tenant, id, r)
	}
	proto.Reset(m)
	switch m := m.(type) {
	case *pb.ConversationRecord:
		return true, rb.conversation(ctx, name, conversation{m})
	case *pb.ReplyCount: // counts as used up, so the sender's tickets go to people for an hour
		m.Format = recordFormat
		m.Since = timestamppb.Now()
		m.Replies = math.MaxInt32 - 1
		return true, nil
	default:
		return channel.FillFallback(m), nil
	}
}

// ticket rebuilds r. It leaves r empty if the log knows no such ticket, so that a forgery can't use up an id.
func (rb rebuilder) ticket(ctx context.Context, tenant, id string, r *pb.TicketRecord) error {
	unverified := originOfRecord(r)
	r.Reset()
	h, err := readHistory(ctx, records.CaughtUpLog(rb.client), tenant, id)
	if err != nil {
		return err
	}
	if h.ticket == nil && h.latestOutcome() == nil && !h.erased {
		return nil
	}
	r.Format = recordFormat
	r.Attempt = noMoreAttempts
	if h.erased {
		r.Erased = true
		r.Outcome = &pb.Outcome{Tenant: tenant, TicketId: id, Final: true}
		return nil
	}
	// The first release didn't log how a ticket came, so believe the record. At worst, the tenant gets an outcome by one more way.
	h.origin.channel = cmp.Or(h.origin.channel, unverified.channel)
	h.origin.protobuf = h.origin.protobuf || unverified.protobuf
	h.origin.storeIn(r)
	r.Outcome = h.latestOutcome()
	r.Header = h.header(0)
	r.ConversationId = h.ticket.GetConversationId()
	if h.ticket != nil {
		r.Digest = intake.Digest(h.ticket)
	}
	if !h.isOpen() {
		return nil
	}
	r.Claimed = true
	return rb.handOver(ctx, r.Header)
}

// conversation makes c one that people have, and hands its unfinished tickets over to them.
func (rb rebuilder) conversation(ctx context.Context, name records.Name, c conversation) error {
	query := &pb.EvidenceQuery{Tenant: name.Tenant, About: &pb.EvidenceQuery_ConversationDigest{ConversationDigest: name.Digest}}
	unfinished, err := records.CaughtUpLog(rb.client)(ctx, query)
	if err != nil {
		return fmt.Errorf("finding a conversation's tickets in the audit log: %w", err)
	}
	c.Format = recordFormat
	c.resetForPeople()
	for _, accepted := range unfinished {
		h := newHistory(name.Tenant, accepted.TicketId)
		if err := h.add(accepted); err != nil {
			return fmt.Errorf("decoding a ticket's acceptance in the audit log: %w", err)
		}
		// Count the ticket as joined. If a redelivery put it in the line after it had ended, it would never leave.
		c.LatestIds = append(c.LatestIds, h.id)
		if err := rb.handOver(ctx, h.header(0)); err != nil {
			return err
		}
	}
	return nil
}

// handOver has the executor end a ticket, since only the ledger knows what was done. Attempt 0 in h stands for any.
// It is safe to repeat, because the ledger ends a ticket once.
func (rb rebuilder) handOver(ctx context.Context, h *pb.Header) error {
	return rb.client.Send(ctx, &pb.Wake{Header: h, Due: timestamppb.Now(), Reason: string(outcome.Unauthentic)})
}

// acceptedTicket is recordStore.ticket for a ticket that should have a record. If the record was deleted, it is rebuilt first.
func (in *ingest) acceptedTicket(ctx context.Context, tenant, id string, change ticketChange) (*pb.TicketRecord, error) {
	record, err := in.records.ticket(ctx, tenant, id, change)
	if err != nil || exists(record) {
		return record, err
	}
	record, err = in.rebuildMissing(ctx, tenant, id)
	if err != nil || !exists(record) {
		return record, err
	}
	return in.records.ticket(ctx, tenant, id, change)
}

// rebuildMissing stores a record for a ticket that only the audit log knows, and logs that as an incident.
func (in *ingest) rebuildMissing(ctx context.Context, tenant, id string) (*pb.TicketRecord, error) {
	rb := rebuilder{in.host.Client}
	return in.records.ticket(ctx, tenant, id, func(r *pb.TicketRecord) (bool, error) {
		if exists(r) {
			return false, nil
		}
		if err := rb.ticket(ctx, tenant, id, r); err != nil {
			return false, err
		}
		if !exists(r) { // the log knows no such ticket either
			return false, nil
		}
		return true, in.host.Record(ctx, &pb.Header{Tenant: tenant, TicketId: id}, event.Event{
			Kind:     event.RecordRefused,
			Incident: true,
			Reason:   outcome.Unauthentic,
			Facts:    event.Facts{"record": "TicketRecord", "cause": "it is missing"},
		})
	})
}
