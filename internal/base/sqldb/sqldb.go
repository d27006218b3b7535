// Package sqldb opens SQLite and PostgreSQL databases, migrates them and runs transactions on them.
// A store is a database of Interlock's own, such as the ledger. Its format is the number of its latest migration.
package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Migrate brings a database to the present format. It refuses one that a later release has written.
func Migrate(ctx context.Context, dialect goose.Dialect, db *sql.DB, migrations fs.FS, options ...goose.ProviderOption) error {
	provider, err := goose.NewProvider(dialect, db, migrations, options...)
	if err != nil {
		return fmt.Errorf("loading the migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("reading the stored format: %w", err)
	}
	if stored > known {
		return fmt.Errorf("it has format %d and this release knows only %d; upgrade Interlock", stored, known)
	}
	return nil
}

// Transact runs do in a transaction, and commits it unless do returns an error. That error is returned as it is.
// The change is durable once Transact returns nil.
func Transact(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	// Under read committed, a statement that follows a lock sees what the lock's last holder committed.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return fmt.Errorf("beginning a transaction: %w", err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := do(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("committing a transaction: %w", err)
	}
	return nil
}

// Refused reports whether a database rejected a statement and would do so again, so that a retry is pointless.
func Refused(err error) bool { return refusedBySQLite(err) || refusedByPostgres(err) }
