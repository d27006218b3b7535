package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/interlock/interlock/internal/base/batch"
	"github.com/interlock/interlock/internal/base/sqldb"
)

// sharedCommit is how many changes share one of SQLite's fsyncs. PostgreSQL groups commits by itself.
const sharedCommit = 64

type change struct {
	do  func(*sql.Tx) error
	err error
}

func groupCommits(db *sql.DB) *batch.Group[*change] {
	return &batch.Group[*change]{Capacity: sharedCommit, Flush: func(changes []*change) error {
		ctx, cancel := bounded(context.Background())
		defer cancel()
		return sqldb.Transact(ctx, db, func(tx *sql.Tx) (err error) {
			exec := func(statement string) {
				if err == nil {
					_, err = tx.Exec(statement)
				}
			}
			for _, c := range changes {
				if exec(`SAVEPOINT change`); err != nil {
					break
				}
				if c.err = c.do(tx); c.err != nil {
					exec(`ROLLBACK TO change`) // fails, and so fails them all, if SQLite has undone more than this change
				}
				if exec(`RELEASE change`); err != nil {
					return fmt.Errorf("%w, after: %v", err, c.err) //nolint:errorlint // the others must not take it for their own
				}
			}
			return err
		})
	}}
}

// commit makes all of a change or none. It is durable once commit returns nil.
func (l *Ledger) commit(ctx context.Context, do func(*sql.Tx) error) error {
	if l.postgres {
		return sqldb.Transact(ctx, l.db, func(tx *sql.Tx) error {
			// A paused executor must not keep its locks, and a commit must outlive a crash of the server.
			const settings = `SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
				set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`
			if _, err := tx.ExecContext(ctx, settings); err != nil {
				return err
			}
			return do(tx)
		})
	}
	// A refusal may rest on an earlier change of the batch, so it counts only if that was committed.
	c := &change{do: do}
	if err := l.commits.Do(c, 1); err != nil {
		return err
	}
	return c.err
}
