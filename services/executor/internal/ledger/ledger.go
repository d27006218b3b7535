// Package ledger is the executor's memory: each ticket's plan, its approval, its reservations and its writes.
//
// A job goes admitted → (parked → decided) → claimed → ended, and may end from any state.
// Until its first write, a customer's message or a supervisor can put it back to before the decision or the claim.
// Each method is atomic, is durable when it returns, and is safe to repeat or to race:
// one that comes too late changes nothing and returns the job as it stands.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/batch"
	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrNoJob means that the ledger has never had a plan for the ticket.
var ErrNoJob = errors.New("the ledger has no plan for this ticket")

// A Ledger is safe for concurrent use, by goroutines and by processes.
type Ledger struct {
	db       *sql.DB
	postgres bool
	// path and commits are for SQLite.
	path    string
	commits *batch.Group[*change]
}

// ErrOtherAttempt means that the ticket's job is not of the attempt that the key names.
var ErrOtherAttempt = errors.New("the ledger's plan is for another attempt at this ticket")

// A Key names a job. Its Attempt, unless that is 0, keeps a slow executor from acting on the job that has replaced its own.
type Key struct {
	Tenant, Ticket string
	Attempt        uint32
}

// KeyOf returns the key of the job for a ticket.
func KeyOf(h *pb.Header) Key { return Key{h.GetTenant(), h.GetTicketId(), h.GetAttempt()} }

func (k Key) anyAttempt() Key { return Key{Tenant: k.Tenant, Ticket: k.Ticket} }

func (k Key) check(job *pb.Job, err error) (*pb.Job, error) {
	if err == nil && k.Attempt != 0 && k.Attempt != job.Permit.GetHeader().GetAttempt() {
		return nil, ErrOtherAttempt
	}
	return job, err
}

// Admit stores a job unless its ticket has one, and returns the one that is stored.
// The job of an earlier attempt gives way, if it surely changed nothing.
func (l *Ledger) Admit(ctx context.Context, job *pb.Job) (*pb.Job, error) {
	key := KeyOf(job.GetPermit().GetHeader())
	data, err := proto.Marshal(job)
	if err != nil {
		return nil, err
	}
	const insert = `INSERT INTO interlock_jobs (tenant, ticket, job) VALUES ($1, $2, $3) ON CONFLICT (tenant, ticket) DO NOTHING`
	ctx, cancel := bounded(ctx)
	defer cancel()
	err = l.commit(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, insert, key.Tenant, key.Ticket, data)
		if err != nil {
			return err
		}
		if added, _ := result.RowsAffected(); added > 0 { // both drivers count rows
			return nil
		}
		stored, err := l.lock(ctx, tx, key)
		if err != nil || !givesWay(stored, key.Attempt) {
			job = stored
			return err
		}
		if err := end(ctx, tx, key, stored, &pb.Outcome{}); err != nil {
			return err
		}
		return save(ctx, tx, key, job)
	})
	return job, err
}

func givesWay(job *pb.Job, toAttempt uint32) bool {
	return job.Permit.GetHeader().GetAttempt() < toAttempt && toAttempt > 1 && !isErased(job) && !slices.ContainsFunc(job.Writes, mayHaveHappened)
}

// mayHaveHappened counts every settled write, whatever was found and whatever result came later.
func mayHaveHappened(w *pb.Write) bool {
	return w.Settlement != nil || succeeded(w.Result) || (w.OpenAttempts > 0 && w.Result.GetFailure() == "")
}

const selectJob = `SELECT job FROM interlock_jobs WHERE tenant = $1 AND ticket = $2`

// Job returns a job as it stands.
func (l *Ledger) Job(ctx context.Context, key Key) (*pb.Job, error) {
	return key.check(l.find(ctx, selectJob, key.Tenant, key.Ticket))
}

// bounded limits one use of the database. A server that falls silent would otherwise hold a worker, and its message, for good.
func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, limit.BusTimeout)
}

func (l *Ledger) exec(ctx context.Context, statement string, args ...any) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	_, err := l.db.ExecContext(ctx, statement, args...)
	return err
}

func (l *Ledger) find(ctx context.Context, query string, args ...any) (*pb.Job, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	return scanJob(l.db.QueryRowContext(ctx, query, args...))
}

func scanJob(row interface{ Scan(...any) error }) (*pb.Job, error) {
	var data []byte
	if err := row.Scan(&data); errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNoJob
	} else if err != nil {
		return nil, err
	}
	job := &pb.Job{}
	return job, proto.Unmarshal(data, job)
}

// update lets change edit a job that hasn't ended.
func (l *Ledger) update(ctx context.Context, key Key, change func(*sql.Tx, *pb.Job) error) (*pb.Job, error) {
	return l.transact(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		if job.Outcome != nil {
			return nil
		}
		return change(tx, job)
	})
}

// transact lets change edit a job while nobody else can.
func (l *Ledger) transact(ctx context.Context, key Key, change func(*sql.Tx, *pb.Job) error) (job *pb.Job, err error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	err = l.commit(ctx, func(tx *sql.Tx) error {
		if job, err = key.check(l.lock(ctx, tx, key)); err != nil {
			return err
		}
		if err := change(tx, job); err != nil {
			return err
		}
		return save(ctx, tx, key, job)
	})
	return job, err
}

// lock reads a job for a change. SQLite's writers take turns anyway.
func (l *Ledger) lock(ctx context.Context, tx *sql.Tx, key Key) (*pb.Job, error) {
	query := selectJob
	if l.postgres {
		query += ` FOR UPDATE`
	}
	return scanJob(tx.QueryRowContext(ctx, query, key.Tenant, key.Ticket))
}

func save(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job) error {
	data, err := proto.Marshal(job)
	if err != nil {
		return err
	}
	var approvalID, waitsUntil, wakeAt, unsettledID any
	if u := Describe(job); u != nil {
		unsettledID = u.Id
	}
	if job.Approval != nil {
		approvalID = job.Approval.Id
	}
	if Revocable(job) {
		waitsUntil = job.Approval.ExpiresAt.AsTime().UnixNano()
	}
	switch {
	case job.Outcome != nil:
	case job.Frozen != nil: // only the ledger can end it now, so it must not depend on one message
		wakeAt = time.Now().Add(rewake).UnixNano()
	case job.Approval == nil:
	case job.Decision == nil:
		waitsUntil = job.Approval.ExpiresAt.AsTime().UnixNano()
		wakeAt = waitsUntil
	default:
		wakeAt = time.Now().UnixNano()
	}
	const update = `UPDATE interlock_jobs SET job = $3, approval_id = $4, waits_until = $5, wake_at = $6, unsettled_id = $7
		WHERE tenant = $1 AND ticket = $2`
	_, err = tx.ExecContext(ctx, update, key.Tenant, key.Ticket, data, approvalID, waitsUntil, wakeAt, unsettledID)
	return err
}
