package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Snapshot writes the ledger as of one moment to a new SQLite file, while executors go on.
func (l *Ledger) Snapshot(ctx context.Context, path string) error {
	if !l.postgres {
		return sqldb.SnapshotSQLite(ctx, l.path, path)
	}
	to, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	if err != nil {
		return err
	}
	return errors.Join(copyAll(ctx, l.db, to), to.Close())
}

// Restore adds what a snapshot has and the ledger lacks, and then ends every open job, which voids its approval.
// Their reservations are kept, since their writes may have been made after the snapshot. No executor may be running.
func (l *Ledger) Restore(ctx context.Context, path string) error {
	from, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	if err != nil {
		return err
	}
	if err := errors.Join(copyAll(ctx, from, l.db), from.Close()); err != nil {
		return err
	}
	const page = `SELECT job FROM interlock_jobs WHERE (tenant, ticket) > ($1, $2) ORDER BY tenant, ticket LIMIT $3`
	for after := (Key{}); ; {
		jobs, err := l.jobs(ctx, page, after.Tenant, after.Ticket, pageJobs)
		if len(jobs) == 0 {
			return err
		}
		for _, job := range jobs {
			if after = KeyOf(job.Permit.GetHeader()); job.Outcome == nil && err == nil {
				_, err = l.update(ctx, after, func(_ *sql.Tx, job *pb.Job) error {
					job.Outcome = brokenOff(job, &outcome.Stop{Reason: outcome.Restored})
					return nil
				})
			}
		}
		if err != nil {
			return err
		}
	}
}

// copyAll copies one moment's rows, all or none. It passes over the tickets that the target knows, which may since have freed
// their reservations.
func copyAll(ctx context.Context, from, to *sql.DB) error {
	moment, err := from.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return err
	}
	defer func() { _ = moment.Rollback() }() // it only read
	return sqldb.Transact(ctx, to, func(tx *sql.Tx) error {
		for _, table := range []string{"interlock_once_keys", "interlock_charges", "interlock_jobs"} { // jobs last, since they mark a ticket as known
			if err := copyTable(ctx, moment, tx, table); err != nil {
				return err
			}
		}
		return nil
	})
}

func copyTable(ctx context.Context, from, to *sql.Tx, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, pointers, places := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range columns {
		pointers[i], places[i] = &values[i], fmt.Sprintf("$%d", i+1)
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s) ON CONFLICT DO NOTHING`, table, strings.Join(columns, ", "), strings.Join(places, ", "))
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return err
		}
		err := to.QueryRowContext(ctx, selectJob, values[slices.Index(columns, "tenant")], values[slices.Index(columns, "ticket")]).Scan(new([]byte))
		if errors.Is(err, sql.ErrNoRows) {
			_, err = to.ExecContext(ctx, insert, values...)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}
