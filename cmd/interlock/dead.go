package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) deadCommand() *cobra.Command {
	var tenant string
	var all bool
	list := &cobra.Command{
		Use:   "list",
		Short: "Show the dead letters, oldest first",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.listDeadLetters(cmd.Context(), tenant) },
	}
	redrive := &cobra.Command{
		Use:   "redrive (ID... | --all)",
		Short: "Start the tickets of dead letters again, if nothing was done for them",
		RunE:  func(cmd *cobra.Command, ids []string) error { return a.redrive(cmd.Context(), tenant, ids, all) },
	}
	redrive.Flags().BoolVar(&all, "all", false, "re-drive every dead letter")
	cmd := group("dead", "List and re-drive dead letters: the messages that the stages gave up on", list, redrive)
	cmd.PersistentFlags().StringVar(&tenant, "tenant", "", "only this tenant's dead letters")
	return cmd
}

func (a *app) listDeadLetters(ctx context.Context, tenant string) error {
	config, err := loadSettingsWithTenant(a.dir, tenant)
	if err != nil {
		return err
	}
	return withClient(ctx, config, seal.Ops, nil, func(ops *bus.Client) error {
		letters, err := a.readDeadLetters(ctx, ops, tenant)
		if err != nil {
			return err
		}
		for _, letter := range letters {
			if err := a.print(letter, "%s", describeDeadLetter(letter)); err != nil {
				return err
			}
		}
		return nil
	})
}

func describeDeadLetter(letter bus.DeadLetter) string {
	return fmt.Sprintf("%d  %s  %s  %s  %s  ticket %q",
		letter.ID, letter.At.Format(time.RFC3339), letter.Tenant, letter.Queue, letter.Reason, letter.TicketID)
}

// loadSettingsWithTenant loads a folder's settings, and checks that it has the tenant, unless that is empty.
func loadSettingsWithTenant(dir, tenant string) (*settings.Settings, error) {
	config, err := settings.Load(dir)
	if err != nil {
		return nil, err
	}
	if tenant != "" && !config.HasTenant(tenant) {
		return nil, fmt.Errorf("there is no tenant %q; choose one of %s", tenant, config.TenantChoices())
	}
	return config, nil
}

// readDeadLetters returns those of one tenant, or of all if tenant is empty. It tells a person if there are none.
func (a *app) readDeadLetters(ctx context.Context, ops *bus.Client, tenant string) ([]bus.DeadLetter, error) {
	var letters []bus.DeadLetter
	for letter, err := range ops.DeadLetters(ctx, cmp.Or(tenant, "*")) {
		if err != nil {
			return nil, fmt.Errorf("reading the dead letters: %w", err)
		}
		letters = append(letters, letter)
	}
	if len(letters) == 0 && !a.json {
		notify("There are no dead letters.")
	}
	return letters, nil
}
