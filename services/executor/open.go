package executor

import (
	"context"

	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// ledgerFile is where the ledger is in the operator's folder, unless the settings put it in PostgreSQL.
const ledgerFile = "data/ledger.db"

func openLedger(ctx context.Context, c *settings.Settings) (*ledger.Ledger, error) {
	if c.Ledger.Postgres == "" {
		return ledger.Open(ctx, c.Path(ledgerFile))
	}
	url, err := c.Ledger.Postgres.Resolve(c.Dir)
	if err != nil {
		return nil, err
	}
	return ledger.OpenPostgres(ctx, url, c.Path(ledgerFile))
}
