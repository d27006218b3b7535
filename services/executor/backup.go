package executor

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// Snapshot writes the ledger, wherever it is, to a new SQLite file.
func Snapshot(ctx context.Context, c *settings.Settings, path string) error {
	if c.Ledger.Postgres == "" {
		if _, err := os.Stat(c.Path(ledgerFile)); err != nil {
			return fmt.Errorf("there is no ledger, so no executor has run in this folder: %w", err)
		}
	}
	jobs, err := openLedger(ctx, c)
	if err != nil {
		return err
	}
	return errors.Join(jobs.Snapshot(ctx, path), jobs.Close())
}

// Restore adds a Snapshot to the ledger, and ends every job that waits or is under way.
// It then erases again the tickets in erased, which lists by tenant those that were erased after the snapshot.
func Restore(ctx context.Context, c *settings.Settings, path string, erased map[string][]string) error {
	jobs, err := openLedger(ctx, c)
	if err != nil {
		return err
	}
	return errors.Join(restoreAndErase(ctx, jobs, path, erased), jobs.Close())
}

func restoreAndErase(ctx context.Context, jobs *ledger.Ledger, path string, erased map[string][]string) error {
	if err := jobs.Restore(ctx, path); err != nil {
		return err
	}
	for tenant, tickets := range erased {
		if err := jobs.EraseAgain(ctx, tenant, tickets); err != nil {
			return err
		}
	}
	return nil
}
