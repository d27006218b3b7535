package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/fleet"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) reloadCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Make a running `interlock up` apply changes to the folder, without losing or escalating a ticket",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.reload(cmd.Context()) },
	}
}

func (a *app) reload(ctx context.Context) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	if err := fleet.RequestReload(ctx, config); err != nil {
		return err
	}
	return a.print(object{"reloaded": true}, "Reloaded.")
}
