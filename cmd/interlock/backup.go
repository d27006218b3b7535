package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/backup"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/services/audit"
	"github.com/interlock/interlock/services/executor"
	"github.com/interlock/interlock/services/ingest"
)

var owners = backup.Owners{
	SnapshotLedger: executor.Snapshot, RestoreLedger: executor.Restore,
	SnapshotLog: audit.Snapshot, PrepareLog: audit.PrepareRestore, ErasedSince: audit.ErasedSince,
	RestoreRecords: ingest.Restore, OpenWitness: audit.OpenWitness, VouchForRecord: ingest.VouchRestored,
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the tickets' records, learned skills, ledger and audit log to a new file, while the services run",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			return withParty(cmd.Context(), c, seal.Ops, []string{seal.Audit}, func(ops *bus.Client) error {
				m, err := backup.Take(cmd.Context(), c, ops, owners, args[0])
				if err != nil {
					return err
				}
				return a.print(object{"file": args[0], "taken_at": m.TakenAt},
					"Wrote %s. It holds customers' data, and none of the folder's configuration, keys or secrets.", args[0])
			})
		},
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill a new bus from a backup, halted, with approvals void and unfinished tickets bound for people",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := compiler.LoadBasics(a.dir)
			if err != nil {
				return err
			}
			return withParty(cmd.Context(), c.Settings, seal.Ops, nil, func(ops *bus.Client) error {
				r, err := backup.Restore(cmd.Context(), c, ops, owners, args[0])
				if err != nil {
					return err
				}
				return a.print(r, "Restored the state of %s, and halted. What happened after that time may be unknown here.\n"+
					"After `interlock resume`, %d unfinished tickets go to people.", r.TakenAt.Format(time.RFC3339), r.Unfinished)
			})
		},
	}
}
