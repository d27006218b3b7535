package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const selectJob = `SELECT job FROM interlock_jobs WHERE tenant = $1 AND ticket = $2`

// jobsPerPage is the most jobs that one query returns.
const jobsPerPage = 100

// withTimeout limits one use of the database. A server that stops answering would otherwise hold a worker and its message for ever.
func withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, limit.BusTimeout)
}

// queryJob returns the one job that a query selects, or ErrNoJob.
func (l *Ledger) queryJob(ctx context.Context, query string, args ...any) (*pb.Job, error) {
	ctx, cancel := withTimeout(ctx)
	defer cancel()
	return scanJob(l.db.QueryRowContext(ctx, query, args...))
}

func (l *Ledger) queryJobs(ctx context.Context, query string, args ...any) ([]*pb.Job, error) {
	ctx, cancel := withTimeout(ctx)
	defer cancel()
	rows, err := l.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("listing the ledger's jobs: %w", err)
	}
	defer rows.Close()
	var jobs []*pb.Job
	for rows.Next() {
		job, err := scanJob(rows)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("listing the ledger's jobs: %w", err)
	}
	return jobs, nil
}

func scanJob(row interface{ Scan(...any) error }) (*pb.Job, error) {
	var data []byte
	err := row.Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNoJob
	}
	if err != nil {
		return nil, fmt.Errorf("reading a job from the ledger: %w", err)
	}
	job := &pb.Job{}
	if err := proto.Unmarshal(data, job); err != nil {
		return nil, fmt.Errorf("decoding a job in the ledger: %w", err)
	}
	return job, nil
}

// tenantList appends the tenants to a query's other arguments, and returns their placeholders as a list for IN.
func tenantList(tenants []string, args ...any) (string, []any) {
	placeholders := []string{"NULL"} // matches nothing, and keeps the list valid if there is no tenant
	for _, tenant := range tenants {
		args = append(args, tenant)
		placeholders = append(placeholders, fmt.Sprintf("$%d", len(args)))
	}
	return "(" + strings.Join(placeholders, ", ") + ")", args
}

// update lets edit change a job, and returns the job as it was saved. If edit returns an error, nothing is saved.
func (l *Ledger) update(ctx context.Context, key Key, edit func(*sql.Tx, *pb.Job) error) (*pb.Job, error) {
	ctx, cancel := withTimeout(ctx)
	defer cancel()
	var job *pb.Job
	err := l.commit(ctx, func(tx *sql.Tx) (err error) {
		job, err = l.lockJob(ctx, tx, key)
		if err != nil {
			return err
		}
		if !key.matchesAttempt(job) {
			return ErrOtherAttempt
		}
		if err := edit(tx, job); err != nil {
			return err
		}
		return save(ctx, tx, key, job)
	})
	if err != nil {
		return nil, err
	}
	return job, nil
}

// updateUnlessEnded is update, except that it returns an ended job without calling edit.
func (l *Ledger) updateUnlessEnded(ctx context.Context, key Key, edit func(*sql.Tx, *pb.Job) error) (*pb.Job, error) {
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		if job.Outcome != nil {
			return nil
		}
		return edit(tx, job)
	})
}

// lockJob reads a job, and keeps others from changing it until the transaction ends. SQLite has one writer at a time anyway.
func (l *Ledger) lockJob(ctx context.Context, tx *sql.Tx, key Key) (*pb.Job, error) {
	query := selectJob
	if l.postgres {
		query += ` FOR UPDATE`
	}
	return scanJob(tx.QueryRowContext(ctx, query, key.Tenant, key.Ticket))
}

// save stores a job, and derives from it the columns by which it is found.
func save(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job) error {
	data, err := proto.Marshal(job)
	if err != nil {
		return fmt.Errorf("encoding a job: %w", err)
	}
	var approvalID, waitsUntil, wakeAt, unsettledID any // nil is NULL
	if job.Approval != nil {
		approvalID = job.Approval.Id
	}
	if isParked(job) || Revocable(job) {
		waitsUntil = job.Approval.ExpiresAt.AsTime().UnixNano()
	}
	if at, needed := wakeTime(job); needed {
		wakeAt = at.UnixNano()
	}
	if write := DescribeUnsettled(job); write != nil {
		unsettledID = write.Id
	}
	const update = `UPDATE interlock_jobs SET job = $3, approval_id = $4, waits_until = $5, wake_at = $6, unsettled_id = $7
		WHERE tenant = $1 AND ticket = $2`
	if _, err := tx.ExecContext(ctx, update, key.Tenant, key.Ticket, data, approvalID, waitsUntil, wakeAt, unsettledID); err != nil {
		return fmt.Errorf("saving a job in the ledger: %w", err)
	}
	return nil
}
