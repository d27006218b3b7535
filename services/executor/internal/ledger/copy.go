package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/sqldb"
)

// copyLedger copies one moment's rows, all or none. It skips the tickets that the destination has a job for,
// since those may have released their reservations in the meantime.
func copyLedger(ctx context.Context, from, to *sql.DB) error {
	source, err := from.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return fmt.Errorf("reading the ledger to copy: %w", err)
	}
	defer func() { _ = source.Rollback() }() // it only read
	return sqldb.Transact(ctx, to, func(destination *sql.Tx) error {
		// Jobs come last, or each ticket's reservations would be skipped.
		for _, table := range []string{"interlock_once_keys", "interlock_charges", "interlock_jobs"} {
			if err := copyTable(ctx, source, destination, table); err != nil {
				return fmt.Errorf("copying %s: %w", table, err)
			}
		}
		return nil
	})
}

func copyTable(ctx context.Context, source, destination *sql.Tx, table string) error {
	rows, err := source.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values := make([]any, len(columns))
	pointers := make([]any, len(columns))
	placeholders := make([]string, len(columns))
	for i := range columns {
		pointers[i] = &values[i]
		placeholders[i] = fmt.Sprintf("$%d", i+1)
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s) ON CONFLICT DO NOTHING`,
		table, strings.Join(columns, ", "), strings.Join(placeholders, ", "))
	tenant, ticket := slices.Index(columns, "tenant"), slices.Index(columns, "ticket")

	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return err
		}
		known, err := hasJob(ctx, destination, values[tenant], values[ticket])
		if err != nil {
			return err
		}
		if known {
			continue
		}
		if _, err := destination.ExecContext(ctx, insert, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}

func hasJob(ctx context.Context, tx *sql.Tx, tenant, ticket any) (bool, error) {
	err := tx.QueryRowContext(ctx, selectJob, tenant, ticket).Scan(new([]byte))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}
