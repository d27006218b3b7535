package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/backup"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiler"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill a new bus from a backup, and halt; approvals become void, and unfinished tickets go to people",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.restore(cmd.Context(), args[0]) },
	}
}

func (a *app) restore(ctx context.Context, file string) error {
	folder, err := compiler.LoadBasics(a.dir)
	if err != nil {
		return err
	}
	return withClient(ctx, folder.Settings, seal.Ops, nil, func(ops *bus.Client) error {
		restored, err := backup.Restore(ctx, folder, ops, owners, file)
		if err != nil {
			return err
		}
		return a.print(restored,
			"Restored the state of %s, and halted. What happened after that time may be unknown here.\n"+
				"After `interlock resume`, %d unfinished tickets go to people.",
			restored.TakenAt.Format(time.RFC3339), restored.Unfinished)
	})
}
