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
	var first *pb.Outcome
	err = submit.All(ctx, s.ticketSystem, tenant, [][]byte{ticket}, timeout, func(o *pb.Outcome) error {
		first = o
		return nil
	})
	if err != nil {
		return ending{}, fmt.Errorf("submitting ticket %s: %w", id, err)
	}
	if first.Status != outcome.AwaitingApproval {
		return ending{Outcome: first}, nil
	}
	final, err := s.approve(ctx, first.GetApprovalId())
	if err != nil {
		return ending{}, err
	}
	return ending{Outcome: final, approved: true}, nil
}

// approve approves a plan as the supervisor, and waits for its ticket's final outcome.
func (s *system) approve(ctx context.Context, id string) (*pb.Outcome, error) {
	query := &pb.ApprovalQuery{Id: id}
	page, err := bus.Ask[*pb.ApprovalPage](ctx, s.supervisor, bus.Approvals, query)
	if err != nil {
		return nil, fmt.Errorf("reading approval %s: %w", id, err)
	}
	decision := &pb.Decision{Approval: page.Approvals[0], Approved: true}
	if _, err := bus.Ask[*pb.DecisionReceipt](ctx, s.supervisor, bus.Decisions, decision); err != nil {
		return nil, fmt.Errorf("approving %s: %w", id, err)
	}
	err = poll(ctx, func() (_ bool, err error) {
		page, err = bus.Ask[*pb.ApprovalPage](ctx, s.supervisor, bus.Approvals, query)
		return page.GetOutcome() != nil, err
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for the outcome of approval %s: %w", id, err)
	}
	return page.GetOutcome(), nil
}
