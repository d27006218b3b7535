package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/interlock/interlock/internal/base/batch"
	"github.com/interlock/interlock/internal/base/sqldb"
)

// changesPerCommit is how many changes may share one of SQLite's fsyncs. PostgreSQL groups commits by itself.
const changesPerCommit = 64

// A change is one caller's part of a shared SQLite transaction.
type change struct {
	do func(*sql.Tx) error
	// err is what do returned.
	err error
}

// commit makes all of a change or none. The change is durable once commit returns nil.
// An error from do is returned as it is, since it may be meant for a user.
func (l *Ledger) commit(ctx context.Context, do func(*sql.Tx) error) error {
	if l.postgres {
		return commitOnPostgres(ctx, l.db, do)
	}
	// An error from do may rest on an earlier change in the batch, so it counts only if the batch was committed.
	c := &change{do: do}
	if err := l.commits.Do(c, 1); err != nil {
		return fmt.Errorf("committing to the ledger: %w", err)
	}
	return c.err
}

func commitOnPostgres(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	// A paused executor must not keep its locks, and a commit must outlive a crash of the server.
	const settings = `SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
		set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`
	var changeErr error
	err := sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, settings); err != nil {
			return err
		}
		changeErr = do(tx)
		return changeErr
	})
	if changeErr != nil {
		return changeErr
	}
	if err != nil {
		return fmt.Errorf("committing to the ledger: %w", err)
	}
	return nil
}

func groupCommits(db *sql.DB) *batch.Group[*change] {
	return &batch.Group[*change]{
		Capacity: changesPerCommit,
		Flush:    func(changes []*change) error { return commitTogether(db, changes) },
	}
}

func commitTogether(db *sql.DB, changes []*change) error {
	ctx, cancel := withTimeout(context.Background())
	defer cancel()
	return sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
		for _, c := range changes {
			if err := c.apply(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// apply runs a change within a savepoint, so that its failure undoes no other change. An error from apply fails the whole batch.
func (c *change) apply(tx *sql.Tx) error {
	if _, err := tx.Exec(`SAVEPOINT change`); err != nil {
		return err
	}
	c.err = c.do(tx)
	if c.err != nil {
		// This fails if SQLite has rolled back more than this change.
		if _, err := tx.Exec(`ROLLBACK TO change`); err != nil {
			return fmt.Errorf("%w, after: %v", err, c.err) //nolint:errorlint // the other callers must not take c.err for their own
		}
	}
	_, err := tx.Exec(`RELEASE change`)
	return err
}
