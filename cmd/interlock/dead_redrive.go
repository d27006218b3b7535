package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) redrive(ctx context.Context, tenant string, ids []string, all bool) error {
	hasIDs := len(ids) > 0
	if hasIDs == all {
		return errors.New("give either ids from `interlock dead list`, or --all")
	}
	config, err := loadSettingsWithTenant(a.dir, tenant)
	if err != nil {
		return err
	}
	return withClient(ctx, config, seal.Ops, ticketServices(config), func(ops *bus.Client) error {
		letters, err := a.readDeadLetters(ctx, ops, tenant)
		if err != nil {
			return err
		}
		if hasIDs {
			if letters, err = selectDeadLetters(letters, ids); err != nil {
				return err
			}
		}
		return a.redriveEach(ctx, ops, letters)
	})
}

func selectDeadLetters(letters []bus.DeadLetter, ids []string) ([]bus.DeadLetter, error) {
	var selected []bus.DeadLetter
	for _, id := range ids {
		i := slices.IndexFunc(letters, func(letter bus.DeadLetter) bool { return strconv.FormatUint(letter.ID, 10) == id })
		if i < 0 {
			return nil, fmt.Errorf("nothing was re-driven: there is no dead letter %q; see `interlock dead list`", id)
		}
		selected = append(selected, letters[i])
	}
	return selected, nil
}

// redriveEach goes on after a dead letter fails, and returns the errors of all that did.
func (a *app) redriveEach(ctx context.Context, ops *bus.Client, letters []bus.DeadLetter) error {
	var errs []error
	for _, letter := range letters {
		if err := a.redriveOne(ctx, ops, letter); err != nil {
			errs = append(errs, fmt.Errorf("dead letter %d: %w", letter.ID, err))
		}
	}
	queues := bus.MainQueues
	if halts, _ := halt.InForce(ctx, ops); len(halts) > 0 {
		queues = nil // a halted queue would never catch up
	}
	errs = append(errs, awaitAuditLog(ctx, ops, queues...))
	return errors.Join(errs...)
}

// redriveOne deletes a dead letter only once ingest has started its ticket again.
func (a *app) redriveOne(ctx context.Context, ops *bus.Client, letter bus.DeadLetter) error {
	if letter.Attempt == 0 {
		return errors.New("it names no attempt at a ticket; for an undelivered outcome, send the ticket again")
	}
	request := &pb.Redrive{Tenant: letter.Tenant, TicketId: letter.TicketID, Attempt: letter.Attempt}
	if _, err := bus.Ask[*pb.ReleaseReceipt](ctx, ops, bus.Redrives, request); err != nil {
		return err
	}
	printErr := a.print(letter, "%d  %s's ticket %q is on its way again.", letter.ID, letter.Tenant, letter.TicketID)
	if err := ops.DeleteDeadLetter(ctx, letter); err != nil {
		return errors.Join(printErr, fmt.Errorf("deleting it: %w", err))
	}
	return printErr
}
