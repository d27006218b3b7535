// Package sqldb opens SQLite and PostgreSQL databases, migrates them and runs transactions on them.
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
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		err = fmt.Errorf("it has format %d and this release knows only %d; upgrade Interlock", stored, known)
	}
	return err
}

// Transact commits what do did, unless it returns an error. It is durable once Transact returns nil.
func Transact(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted}) // a statement after a lock must see what came before
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Refused reports whether a database turned a statement down, and would do so again.
func Refused(err error) bool { return refusedBySQLite(err) || refusedByPostgres(err) }
