package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/ops/submit"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An ending is how a ticket ended.
type ending struct {
	*pb.Outcome
	approved bool
}

// refused reports whether the skill told the customer no, and left nothing to a supervisor or to a failing write.
func (e ending) refused() bool {
	wrote := slices.ContainsFunc(e.Effects, func(effect *pb.Effect) bool { return effect.Tool != tool.SendReply.Name })
	return e.Reply != "" && !e.approved && !wrote
}

func (e ending) String() string { return fmt.Sprintf("%s %q", e.Status, e.Detail+e.Reply) }

// ask sends a verified customer's ticket, and approves whatever plan comes of it.
// The action is what the extractor's stand-in reads in it.
func (s *system) ask(ctx context.Context, email, body string, given action) (ending, error) {
	s.tickets++
	id := fmt.Sprintf("E-%d", s.tickets)
	s.given.Store(id, given)
	ticket, err := pb.JSON(&pb.Ticket{Id: id, Body: body, Requester: &pb.Requester{Email: email, Verified: "email"}})
	if err != nil {
		return ending{}, err
	}
	var e ending
	err = submit.All(ctx, s.ticketSystem, tenant, [][]byte{ticket}, patience, func(o *pb.Outcome) error {
		e.Outcome = o
		return nil
	})
	if err == nil && e.Status == outcome.AwaitingApproval {
		e.approved = true
		e.Outcome, err = s.approve(ctx, e.GetApprovalId())
	}
	return e, err
}

func (s *system) approve(ctx context.Context, id string) (*pb.Outcome, error) {
	query := &pb.ApprovalQuery{Id: id}
	page, err := bus.Ask[*pb.ApprovalPage](ctx, s.supervisor, bus.Approvals, query)
	if err != nil {
		return nil, err
	}
	if _, err := bus.Ask[*pb.DecisionReceipt](ctx, s.supervisor, bus.Decisions, &pb.Decision{Approval: page.Approvals[0], Approved: true}); err != nil {
		return nil, err
	}
	err = poll(ctx, func() (_ bool, err error) {
		page, err = bus.Ask[*pb.ApprovalPage](ctx, s.supervisor, bus.Approvals, query)
		return page.GetOutcome() != nil, err
	})
	return page.GetOutcome(), err
}
