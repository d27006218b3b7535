package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (s skillsClient) propose(ctx context.Context, args []string) error {
	history, latest, err := s.find(ctx, args[:1])
	if err != nil {
		return err
	}
	proposal := &pb.Proposal{
		Tenant:      history.Tenant,
		Intent:      history.Intent,
		Description: strings.ToValidUTF8(strings.Join(args[1:], " "), ""),
		Generation:  history.Generation,
	}
	proposeErr := s.sendProposal(ctx, proposal, latest.GetNumber())
	return cmp.Or(proposeErr, awaitAuditLog(ctx, s.client)) // a failed proposal has events too
}

// sendProposal waits for the planner to finish, and prints the revision that it added after the previous one.
func (s skillsClient) sendProposal(ctx context.Context, proposal *pb.Proposal, previousVersion uint32) error {
	history, err := bus.Ask[*pb.SkillHistory](ctx, s.client, bus.Proposals, proposal)
	if err != nil {
		return err
	}
	for history.Busy() {
		time.Sleep(100 * time.Millisecond)
		if history, err = s.skills.History(ctx, history.Tenant, history.Intent); err != nil {
			return err
		}
	}
	revision := history.In()
	if revision.GetNumber() <= previousVersion {
		return errors.New(cmp.Or(history.Setback, "the planner stopped before the model had answered"))
	}
	if err := s.printRevision(history, revision); err != nil {
		return err
	}
	if revision.State() == pb.Rejected {
		return errors.New("the proposal was rejected")
	}
	return nil
}
