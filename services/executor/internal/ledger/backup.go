package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Snapshot writes the ledger as of one moment to a new SQLite file, while executors go on.
func (l *Ledger) Snapshot(ctx context.Context, path string) error {
	if !l.postgres {
		return sqldb.SnapshotSQLite(ctx, l.path, path)
	}
	snapshot, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	if err != nil {
		return fmt.Errorf("creating the ledger's snapshot: %w", err)
	}
	return errors.Join(copyLedger(ctx, l.db, snapshot), snapshot.Close())
}

// Restore adds what a snapshot has and the ledger lacks, and then ends every open job, which voids its approval.
// No executor may be running.
func (l *Ledger) Restore(ctx context.Context, path string) error {
	snapshot, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	if err != nil {
		return fmt.Errorf("opening the ledger's snapshot: %w", err)
	}
	if err := errors.Join(copyLedger(ctx, snapshot, l.db), snapshot.Close()); err != nil {
		return err
	}
	return l.endOpenJobs(ctx)
}

// endOpenJobs keeps the jobs' reservations, since their writes may have been made after the snapshot.
func (l *Ledger) endOpenJobs(ctx context.Context) error {
	endAsRestored := func(_ *sql.Tx, job *pb.Job) error {
		job.Outcome = abortedOutcome(job, &outcome.Stop{Reason: outcome.Restored})
		return nil
	}
	const nextPage = `SELECT job FROM interlock_jobs WHERE (tenant, ticket) > ($1, $2) ORDER BY tenant, ticket LIMIT $3`
	var last Key
	for {
		jobs, err := l.queryJobs(ctx, nextPage, last.Tenant, last.Ticket, jobsPerPage)
		if err != nil {
			return err
		}
		if len(jobs) == 0 {
			return nil
		}
		for _, job := range jobs {
			last = KeyOf(job.Permit.GetHeader())
			if job.Outcome != nil {
				continue
			}
			if _, err := l.updateUnlessEnded(ctx, last, endAsRestored); err != nil {
				return err
			}
		}
	}
}
