package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// reopen makes m the ticket's next attempt. From then on, results and claims of earlier ones no longer count.
func reopen(r *pb.TicketRecord, m *pb.Accepted) {
	m.Header.Attempt++
	m.Thread, m.Arrival.ReceivedAt = nil, timestamppb.Now()
	r.Message, r.Header, r.Attempt, r.Outcome.Final = m, m.Header, m.Header.Attempt, false
	r.Stranded, r.Claimed, r.Consent, r.ResultDigest = nil, false, nil, nil
}

// restart lets change reopen a ticket, and then sends it. If that was broken off, asking again sends it.
func (in *ingest) restart(ctx context.Context, tenant, id string, change func(*pb.TicketRecord) (bool, error)) (*pb.ReleaseReceipt, error) {
	record, err := in.records.ticket(ctx, tenant, id, change)
	if err != nil {
		return nil, err
	}
	return &pb.ReleaseReceipt{}, in.enter(ctx, record.Message, func(c conversation) bool { return c.rejoin(record.Message.Header) })
}

var errNotQuarantined = errors.New("none of this supervisor's tenants has such a ticket in quarantine")

// release sends a quarantined ticket past the screen, and past nothing else.
func (in *ingest) release(ctx context.Context, order seal.Verified[*pb.Release]) (*pb.ReleaseReceipt, error) {
	r := order.Message()
	if !in.host.Config.Users.May(order.Signer(), settings.Supervisor, r.Tenant) {
		return nil, errNotQuarantined
	}
	return in.restart(ctx, r.Tenant, r.TicketId, func(record *pb.TicketRecord) (bool, error) {
		if record.Outcome.GetStatus() != outcome.Quarantined || record.Erased {
			return false, errNotQuarantined
		} else if record.Message != nil { // released, and perhaps not yet sent
			return false, nil
		}
		stopped, err := seal.Open[*pb.Accepted](in.host.Keys, record.Quarantined)
		m := stopped.Message()
		if h := m.GetHeader(); err != nil || h.Tenant != r.Tenant || h.TicketId != r.TicketId {
			return false, fmt.Errorf("the ticket's text can't be verified, so a person must answer it: %w", cmp.Or(err, errNotQuarantined))
		}
		m.Released = true
		reopen(record, m)
		return true, in.host.Record(ctx, m.Header, event.Event{
			Kind: event.Released, Facts: event.Facts{"supervisor": order.Signer()}, Personal: event.Personal{"comment": r.Comment},
		})
	})
}

// endedByFault reports whether a ticket went to a person only because Interlock failed, and before anything was done.
func endedByFault(o *pb.Outcome) bool {
	faults := []outcome.Reason{outcome.KeptFailing, outcome.ConfigChanged, outcome.Unauthentic}
	return o.Status == outcome.Escalated && slices.Contains(faults, outcome.Reason(o.Reason)) && len(o.Effects) == 0
}

// redrive starts from ingest's own copy, so nothing in the dead letter is trusted and every guard applies afresh.
func (in *ingest) redrive(ctx context.Context, order seal.Verified[*pb.Redrive]) (*pb.ReleaseReceipt, error) {
	r := order.Message()
	return in.restart(ctx, r.Tenant, r.TicketId, func(record *pb.TicketRecord) (bool, error) {
		switch attempt := record.Header.GetAttempt(); {
		case record.Format == 0 || record.Erased:
			return false, errors.New("there is no such ticket")
		case attempt == r.Attempt+1 && record.Message != nil && endedByFault(record.Outcome): // re-driven, and perhaps not yet sent
			return false, nil
		case attempt != r.Attempt:
			return false, fmt.Errorf("the ticket is at attempt %d", attempt)
		case !record.Outcome.GetFinal():
			return false, errors.New("the ticket has not ended")
		case record.Stranded == nil:
			return false, fmt.Errorf("the ticket ended as %s %s; only one that a fault ended before any effect or request for approval can start again",
				record.Outcome.Status, record.Outcome.Reason)
		}
		reopen(record, record.Stranded)
		return true, in.host.Record(ctx, record.Header, event.Event{Kind: event.Redriven, Facts: event.Facts{"attempt": strconv.Itoa(int(record.Attempt))}})
	})
}
