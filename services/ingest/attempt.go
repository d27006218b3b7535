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

// reopen makes m the ticket's next attempt. From then on, results and claims of earlier attempts no longer count.
func reopen(r *pb.TicketRecord, m *pb.Accepted) {
	m.Header.Attempt++
	m.Thread = nil
	m.Arrival.ReceivedAt = timestamppb.Now()

	r.Message = m
	r.Header = m.Header
	r.Attempt = m.Header.Attempt
	r.Outcome.Final = false
	r.Stranded = nil
	r.Claimed = false
	r.Consent = nil
	r.ResultDigest = nil
}

// restart lets change reopen a ticket, and then sends the new attempt. If ingest stops between the two, asking again sends it.
//
// change logs its event before the record is stored, so that no attempt runs unlogged. The audit log drops a repeated event.
func (in *ingest) restart(ctx context.Context, tenant, id string, change ticketChange) (*pb.ReleaseReceipt, error) {
	record, err := in.records.ticket(ctx, tenant, id, change)
	if err != nil {
		return nil, err
	}
	m := record.Message
	return &pb.ReleaseReceipt{}, in.sendOrQueue(ctx, m, func(c conversation) bool { return c.rejoin(m.Header) })
}

var errNotQuarantined = errors.New("none of this supervisor's tenants has such a ticket in quarantine")

// release starts a quarantined ticket again. The new attempt skips the injection screen, and no other check.
func (in *ingest) release(ctx context.Context, verified seal.Verified[*pb.Release]) (*pb.ReleaseReceipt, error) {
	order := verified.Message()
	if !in.host.Config.Users.May(verified.Signer(), settings.Supervisor, order.Tenant) {
		return nil, errNotQuarantined
	}
	return in.restart(ctx, order.Tenant, order.TicketId, func(r *pb.TicketRecord) (bool, error) {
		if r.Outcome.GetStatus() != outcome.Quarantined || r.Erased {
			return false, errNotQuarantined
		}
		if r.Message != nil { // released already, and perhaps not yet sent
			return false, nil
		}
		quarantined, err := seal.Open[*pb.Accepted](in.host.Keys, r.Quarantined)
		m := quarantined.Message()
		if err != nil || m.GetHeader().GetTenant() != order.Tenant || m.GetHeader().GetTicketId() != order.TicketId {
			return false, fmt.Errorf("the ticket's text can't be verified, so a person must answer it: %w", cmp.Or(err, errNotQuarantined))
		}
		m.Released = true
		reopen(r, m)
		return true, in.host.Record(ctx, m.Header, event.Event{
			Kind:     event.Released,
			Facts:    event.Facts{"supervisor": verified.Signer()},
			Personal: event.Personal{"comment": order.Comment},
		})
	})
}

// endedByFault reports whether a ticket went to a person only because Interlock failed, and before anything was done.
func endedByFault(o *pb.Outcome) bool {
	faults := []outcome.Reason{outcome.KeptFailing, outcome.ConfigChanged, outcome.Unauthentic}
	return o.Status == outcome.Escalated && slices.Contains(faults, outcome.Reason(o.Reason)) && len(o.Effects) == 0
}

// redrive starts a ticket again after a fault. It uses ingest's own copy of the ticket, so nothing in the dead letter is
// trusted, and every check applies again.
func (in *ingest) redrive(ctx context.Context, verified seal.Verified[*pb.Redrive]) (*pb.ReleaseReceipt, error) {
	order := verified.Message()
	return in.restart(ctx, order.Tenant, order.TicketId, func(r *pb.TicketRecord) (bool, error) {
		attempt := r.Header.GetAttempt()
		switch {
		case !exists(r) || r.Erased:
			return false, errors.New("there is no such ticket")
		case attempt == order.Attempt+1 && r.Message != nil && endedByFault(r.Outcome): // re-driven already, and perhaps not yet sent
			return false, nil
		case attempt != order.Attempt:
			return false, fmt.Errorf("the ticket is at attempt %d", attempt)
		case !r.Outcome.GetFinal():
			return false, errors.New("the ticket has not ended")
		case r.Stranded == nil:
			const rule = "only one that a fault ended before any effect or request for approval can start again"
			return false, fmt.Errorf("the ticket ended as %s %s; %s", r.Outcome.Status, r.Outcome.Reason, rule)
		}
		reopen(r, r.Stranded)
		facts := event.Facts{"attempt": strconv.Itoa(int(r.Attempt))}
		return true, in.host.Record(ctx, r.Header, event.Event{Kind: event.Redriven, Facts: facts})
	})
}
