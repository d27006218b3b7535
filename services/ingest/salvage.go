package ingest

import (
	"cmp"
	"context"
	"math"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/ingest/internal/channel"
)

// noMoreAttempts is above every real attempt, so that none of their results or claims counts.
const noMoreAttempts = math.MaxUint32

// openRecords returns once every record is signed with ingest's present key.
func openRecords(ctx context.Context, h *hosting.Host) (records.Store, error) {
	store, err := records.Open(ctx, h.Client, bus.TicketRecords)
	store = store.WithSalvage(salvager{h.Client}.salvage)
	for tenant := range h.Config.Tenants {
		if err == nil {
			err = store.Resign(ctx, tenant, vouch)
		}
	}
	return store, err
}

// A salvager makes, from the audit log, what replaces a record that failed its check.
// Whatever was unfinished goes to a person, and nothing of it can run.
type salvager struct{ party *bus.Client }

func (s salvager) salvage(ctx context.Context, name records.Name, m proto.Message) (store bool, err error) {
	if r, ok := m.(*pb.TicketRecord); ok {
		id := allegedID(name, r)
		if id == "" { // it stays until a ticket with that id comes
			r.Reset()
			return false, nil
		}
		return true, s.ticket(ctx, name.Tenant, id, r)
	}
	proto.Reset(m)
	switch m := m.(type) {
	case *pb.ConversationRecord:
		return true, s.conversation(ctx, name, conversation{m})
	case *pb.ReplyCount: // the sender's next hour goes to people
		m.Format, m.Since, m.Replies = recordFormat, timestamppb.Now(), math.MaxInt32-1
		return true, nil
	default:
		return channel.Salvage(m), nil
	}
}

// ticket leaves r empty if the log knows no such ticket, so that a forgery can't use up an id.
func (s salvager) ticket(ctx context.Context, tenant, id string, r *pb.TicketRecord) error {
	h, err := readHistory(ctx, records.CaughtUpLog(s.party), tenant, id)
	// The first release didn't log how a ticket came. At worst, its tenant gets an outcome by one more way.
	h.from.channel, h.from.protobuf = cmp.Or(h.from.channel, r.Channel), h.from.protobuf || r.Protobuf
	r.Reset()
	if err != nil || h.ticket == nil && h.current() == nil && !h.erased {
		return err
	}
	r.Format, r.Attempt, r.Outcome = recordFormat, noMoreAttempts, h.current()
	if h.erased {
		r.Erased, r.Outcome = true, &pb.Outcome{Tenant: tenant, TicketId: id, Final: true}
		return nil
	}
	r.IntakeSequence, r.Protobuf, r.Channel = h.from.intake, h.from.protobuf, h.from.channel
	r.Header, r.ConversationId = h.header(0), h.ticket.GetConversationId()
	if h.ticket != nil {
		r.Digest = intake.Digest(h.ticket)
	}
	if !h.open() {
		return nil
	}
	r.Claimed = true
	return s.handOver(ctx, r.Header)
}

func (s salvager) conversation(ctx context.Context, name records.Name, c conversation) error {
	unfinished, err := records.CaughtUpLog(s.party)(ctx, &pb.EvidenceQuery{
		Tenant: name.Tenant, About: &pb.EvidenceQuery_ConversationDigest{ConversationDigest: name.Digest},
	})
	if err != nil {
		return err
	}
	c.Format = recordFormat
	c.breakOff()
	for _, accepted := range unfinished {
		h := newHistory(name.Tenant, accepted.TicketId)
		if err := h.add(accepted); err != nil {
			return err
		}
		c.LatestIds = append(c.LatestIds, h.id) // one that has ended must not join the line, which it would never leave
		if err := s.handOver(ctx, h.header(0)); err != nil {
			return err
		}
	}
	return nil
}

// handOver has the executor end a ticket, since only the ledger knows what was done. Attempt 0 stands for any.
func (s salvager) handOver(ctx context.Context, h *pb.Header) error {
	return s.party.Send(ctx, &pb.Wake{Header: h, Due: timestamppb.Now(), Reason: string(outcome.Unauthentic)})
}

// acceptedTicket is records.ticket for a ticket that should have a record. If that was deleted, it is salvaged too.
func (in *ingest) acceptedTicket(ctx context.Context, tenant, id string, change func(*pb.TicketRecord) (bool, error)) (*pb.TicketRecord, error) {
	record, err := in.records.ticket(ctx, tenant, id, change)
	if err != nil || record.Format != 0 {
		return record, err
	}
	record, err = in.records.ticket(ctx, tenant, id, func(r *pb.TicketRecord) (bool, error) {
		if r.Format != 0 {
			return false, nil
		}
		if err := (salvager{in.host.Client}).ticket(ctx, tenant, id, r); err != nil || r.Format == 0 {
			return false, err
		}
		return true, in.host.Record(ctx, &pb.Header{Tenant: tenant, TicketId: id}, event.Event{
			Kind: event.RecordRefused, Incident: true, Reason: outcome.Unauthentic, Facts: event.Facts{"record": "TicketRecord", "cause": "it is missing"},
		})
	})
	if err != nil || record.Format == 0 {
		return record, err
	}
	return in.records.ticket(ctx, tenant, id, change)
}
