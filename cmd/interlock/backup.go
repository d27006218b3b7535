package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/backup"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/services/audit"
	"github.com/interlock/interlock/services/executor"
	"github.com/interlock/interlock/services/ingest"
)

// owners gives package backup the functions with which each service copies and restores its own store.
var owners = backup.Owners{
	SnapshotLedger:    executor.Snapshot,
	RestoreLedger:     executor.Restore,
	SnapshotLog:       audit.Snapshot,
	PrepareLog:        audit.PrepareRestore,
	ErasedSince:       audit.ErasedSince,
	RestoreRecords:    ingest.Restore,
	OpenLogReader:     audit.OpenLogReader,
	CheckTicketRecord: ingest.CheckRestoredRecord,
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the tickets' records, learned skills, ledger and audit log to a new file, while the services run",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.backup(cmd.Context(), args[0]) },
	}
}

func (a *app) backup(ctx context.Context, file string) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	return withClient(ctx, config, seal.Ops, []string{seal.Audit}, func(ops *bus.Client) error {
		manifest, err := backup.Take(ctx, config, ops, owners, file)
		if err != nil {
			return err
		}
		return a.print(object{"file": file, "taken_at": manifest.TakenAt},
			"Wrote %s. It holds customers' data, and none of the folder's configuration, keys or secrets.", file)
	})
}
