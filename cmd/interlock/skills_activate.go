package main

import (
	"cmp"
	"context"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (s skillsClient) activate(ctx context.Context, args []string) error {
	history, revision, err := s.find(ctx, args)
	if err != nil {
		return err
	}
	return s.sendActivation(ctx, history.Activation(revision))
}

// rollback is an activation too: of the previous version, or of none.
func (s skillsClient) rollback(ctx context.Context, args []string) error {
	history, _, err := s.find(ctx, args)
	if err != nil {
		return err
	}
	return s.sendActivation(ctx, s.skills.Rollback(s.tenant, history))
}

// sendActivation asks the planner to change the active version, and prints the one that is active afterwards.
func (s skillsClient) sendActivation(ctx context.Context, activation *pb.Activation) error {
	history, err := bus.Ask[*pb.SkillHistory](ctx, s.client, bus.Activations, activation)
	if err != nil {
		return err
	}
	printErr := s.printActiveVersion(history)
	return cmp.Or(printErr, awaitAuditLog(ctx, s.client))
}

func (s skillsClient) printActiveVersion(history *pb.SkillHistory) error {
	if active := history.In(pb.Active); active != nil {
		return s.printSummary(history, active)
	}
	return s.print(object{"tenant": history.Tenant, "intent": history.Intent, "version": 0},
		"No version is active, so tickets about %s go to people.", history.Intent)
}
