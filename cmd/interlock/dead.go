package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) deadCommand() *cobra.Command {
	var tenant string
	var all bool
	withLetters := func(ctx context.Context, services func(*settings.Settings) []string, do func(*bus.Client, []bus.DeadLetter) error) error {
		c, err := settings.Load(a.dir)
		if err != nil {
			return err
		} else if tenant != "" && !c.HasTenant(tenant) {
			return fmt.Errorf("there is no tenant %q; choose one of %s", tenant, c.TenantChoices())
		}
		return withParty(ctx, c, seal.Ops, services(c), func(ops *bus.Client) error {
			var letters []bus.DeadLetter
			for letter, err := range ops.DeadLetters(ctx, cmp.Or(tenant, "*")) {
				if err != nil {
					return err
				}
				letters = append(letters, letter)
			}
			if len(letters) == 0 && !a.json {
				notify("There are no dead letters.")
			}
			return do(ops, letters)
		})
	}
	list := &cobra.Command{Use: "list", Short: "Show each, oldest first", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return withLetters(cmd.Context(), func(*settings.Settings) []string { return nil }, func(_ *bus.Client, letters []bus.DeadLetter) (err error) {
			for _, l := range letters {
				err = cmp.Or(err, a.print(l, "%d  %s  %s  %s  %s  ticket %q", l.ID, l.At.Format(time.RFC3339), l.Tenant, l.Queue, l.Reason, l.TicketID))
			}
			return err
		})
	}}
	redrive := &cobra.Command{Use: "redrive (ID... | --all)", Short: "Start their tickets again, if nothing was done for them", RunE: func(cmd *cobra.Command, ids []string) error {
		if all == (len(ids) > 0) {
			return errors.New("give either ids from `interlock dead list`, or --all")
		}
		return withLetters(cmd.Context(), ticketServices, func(ops *bus.Client, letters []bus.DeadLetter) (err error) {
			if !all {
				if letters, err = pickLetters(letters, ids); err != nil {
					return err
				}
			}
			return a.redrive(cmd.Context(), ops, letters)
		})
	}}
	redrive.Flags().BoolVar(&all, "all", false, "every one")
	cmd := group("dead", "List and re-drive the messages that the stages gave up on", list, redrive)
	cmd.PersistentFlags().StringVar(&tenant, "tenant", "", "only this tenant's")
	return cmd
}

func pickLetters(letters []bus.DeadLetter, ids []string) (picked []bus.DeadLetter, err error) {
	for _, id := range ids {
		i := slices.IndexFunc(letters, func(l bus.DeadLetter) bool { return strconv.FormatUint(l.ID, 10) == id })
		if i < 0 {
			return nil, fmt.Errorf("nothing was re-driven: there is no dead letter %q; see `interlock dead list`", id)
		}
		picked = append(picked, letters[i])
	}
	return picked, nil
}

// redrive goes on after a refusal. A letter is discarded only once its ticket is on its way.
func (a *app) redrive(ctx context.Context, ops *bus.Client, letters []bus.DeadLetter) (refusals error) {
	for _, l := range letters {
		var err error
		if l.Attempt == 0 {
			err = errors.New("it names no attempt at a ticket; for an undelivered outcome, send the ticket again")
		} else if _, err = bus.Ask[*pb.ReleaseReceipt](ctx, ops, bus.Redrives, &pb.Redrive{Tenant: l.Tenant, TicketId: l.TicketID, Attempt: l.Attempt}); err == nil {
			err = errors.Join(a.print(l, "%d  %s's ticket %q is on its way again.", l.ID, l.Tenant, l.TicketID), ops.DeleteDeadLetter(ctx, l))
		}
		if err != nil {
			refusals = errors.Join(refusals, fmt.Errorf("dead letter %d: %w", l.ID, err))
		}
	}
	way := bus.MainQueues
	if halts, _ := halt.InForce(ctx, ops); len(halts) > 0 {
		way = nil
	}
	return errors.Join(refusals, settle(ctx, ops, way...))
}
