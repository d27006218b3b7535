package extractor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// dryRun says what would become of a ticket that a supervisor has made up. It goes into no queue and no record.
// The answer shows a real customer's records, so it is sent only once the audit stream has an event for it.
func (e *extractor) dryRun(ctx context.Context, order seal.Verified[*pb.DryTicket]) (*pb.DryResult, error) {
	m := order.Message()
	if !e.host.Config.Users.May(order.Signer(), settings.Supervisor, m.Tenant) {
		return nil, fmt.Errorf("%s doesn't supervise %s", order.Signer(), m.Tenant)
	}
	if e.host.Halt.Halted() {
		return nil, errors.New("a simulation calls tools, and none is called during a halt")
	}
	written := cmp.Or(m.Ticket, &pb.Ticket{})
	written.Id = "dry-" + rand.Text()
	data, err := proto.Marshal(written)
	if err != nil {
		return nil, err
	}
	ticket, invalid := intake.Parse(data, true)
	if invalid != nil {
		return &pb.DryResult{Outcome: invalid.Outcome(outcome.Rejected)}, nil
	}
	h := &pb.Header{Tenant: m.Tenant, TicketId: ticket.Id, Requester: ticket.Requester, Mode: pb.Mode_MODE_DRY}
	result, err := e.simulate(ctx, h, ticket)
	if err != nil {
		return nil, err
	}
	h.Skill = result.Outcome.GetSkill()
	return result, e.host.Record(ctx, h, event.Event{
		Kind: event.Tried, Reason: outcome.Reason(result.Outcome.GetReason()), Customer: result.Simulation.GetCustomer(),
		Facts:    event.Facts{"is_simulation": "true", "supervisor": order.Signer(), "would_be": result.Outcome.GetStatus()},
		Personal: event.Personal{"subject": ticket.Subject, "body": mailtext.BodyOf(ticket).Joined(), "predicted": result.Simulation},
	})
}

func (e *extractor) simulate(ctx context.Context, h *pb.Header, t *pb.Ticket) (*pb.DryResult, error) {
	now := timestamppb.Now()
	f, err := e.readers[h.Tenant].Read(ctx, &pb.Accepted{
		Arrival:        &pb.Arrival{ReceivedAt: now, CreatedAt: now, Position: 1},
		UntrustedInput: intake.UntrustedInput(t),
	})
	if err != nil {
		return nil, err
	}
	h.Intent, h.Language = f.Intent, f.Language
	switch {
	case f.Verdict.Injection:
		return &pb.DryResult{Outcome: outcome.New(outcome.Quarantined, outcome.Injection), UntrustedSpan: f.Verdict.Span}, nil
	case f.Ending != nil:
		return &pb.DryResult{Outcome: f.Ending.Ending()}, nil //nolint:nilerr // an ending is an answer
	default:
		return bus.Ask[*pb.DryResult](ctx, e.host.Client, bus.DryRequests, &pb.DryRequest{Request: &pb.Request{Header: h, State: f.State}})
	}
}
