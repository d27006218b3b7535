// Package ledger stores the executor's jobs, in SQLite or PostgreSQL.
//
// A job is one ticket's plan, with its approval, its writes and its outcome. It goes added → (parked → decided) → frozen → ended,
// and may end from any state. Until its first write is sent, a customer's message or a supervisor can put it back to before
// the decision or the freeze.
//
//   - To freeze a job is to fix its reads and effects, and to make its reservations.
//   - A reservation is a once key, which keeps other tickets from repeating an effect, or a charge against a budget.
//     It is released only when its effect surely didn't happen.
//   - A write is an effect on another system. An attempt at a write is open unless it is known to have changed nothing,
//     and sends nothing after its lease.
//   - A write is in doubt if it has an open attempt and no result, or if its result is pending.
//     Once the job has ended, a supervisor or a late result settles it.
//   - An attempt at a ticket is one pass through the stages. Re-driving a ticket starts another.
//
// Each method that changes a job is atomic, is durable when it returns, and is safe to repeat or to race, unless it says otherwise.
// One that comes too late changes nothing, and returns the job as it stands.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/batch"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var (
	// ErrNoJob means that the ledger has never had a plan for the ticket.
	ErrNoJob = errors.New("the ledger has no plan for this ticket")
	// ErrOtherAttempt means that the ticket's job is not of the attempt that the key names.
	ErrOtherAttempt = errors.New("the ledger's plan is for another attempt at this ticket")
)

// A Ledger is safe for concurrent use, by goroutines and by processes.
type Ledger struct {
	db       *sql.DB
	postgres bool
	// path and commits are set only for SQLite.
	path    string
	commits *batch.Group[*change]
}

// A Key names a job.
type Key struct {
	Tenant, Ticket string
	// Attempt is the attempt at the ticket, or 0 for any. It keeps a slow executor from acting on a job that has replaced its own.
	Attempt uint32
}

// KeyOf returns the key of the job for a ticket.
func KeyOf(h *pb.Header) Key {
	return Key{Tenant: h.GetTenant(), Ticket: h.GetTicketId(), Attempt: h.GetAttempt()}
}

func (k Key) anyAttempt() Key { return Key{Tenant: k.Tenant, Ticket: k.Ticket} }

func (k Key) matchesAttempt(job *pb.Job) bool {
	return k.Attempt == 0 || k.Attempt == job.Permit.GetHeader().GetAttempt()
}

// Job returns a job as it stands.
func (l *Ledger) Job(ctx context.Context, key Key) (*pb.Job, error) {
	job, err := l.queryJob(ctx, selectJob, key.Tenant, key.Ticket)
	if err != nil {
		return nil, err
	}
	if !key.matchesAttempt(job) {
		return nil, ErrOtherAttempt
	}
	return job, nil
}

// Add stores a job unless its ticket has one, and returns the one that is stored.
// A re-driven ticket's job replaces that of an earlier attempt, if that surely changed nothing.
func (l *Ledger) Add(ctx context.Context, job *pb.Job) (*pb.Job, error) {
	key := KeyOf(job.GetPermit().GetHeader())
	data, err := proto.Marshal(job)
	if err != nil {
		return nil, fmt.Errorf("encoding a job: %w", err)
	}
	ctx, cancel := withTimeout(ctx)
	defer cancel()

	stored := job
	err = l.commit(ctx, func(tx *sql.Tx) error {
		const insert = `INSERT INTO interlock_jobs (tenant, ticket, job) VALUES ($1, $2, $3) ON CONFLICT (tenant, ticket) DO NOTHING`
		result, err := tx.ExecContext(ctx, insert, key.Tenant, key.Ticket, data)
		if err != nil {
			return fmt.Errorf("adding a job to the ledger: %w", err)
		}
		if added, _ := result.RowsAffected(); added > 0 { // both drivers count rows
			return nil
		}
		earlier, err := l.lockJob(ctx, tx, key)
		if err != nil {
			return err
		}
		if !isReplaceable(earlier, key.Attempt) {
			stored = earlier
			return nil
		}
		if err := end(ctx, tx, key, earlier, &pb.Outcome{}); err != nil { // to release its reservations
			return err
		}
		return save(ctx, tx, key, job)
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

func isReplaceable(job *pb.Job, byAttempt uint32) bool {
	redriven := byAttempt > 1 && byAttempt > job.Permit.GetHeader().GetAttempt()
	return redriven && !isErased(job) && !slices.ContainsFunc(job.Writes, mayHaveHappened)
}

// mayHaveHappened counts every settled write, whatever the supervisor found and whatever result came later.
func mayHaveHappened(w *pb.Write) bool {
	openAndNotFailed := w.OpenAttempts > 0 && w.Result.GetFailure() == ""
	return openAndNotFailed || succeeded(w.Result) || w.Settlement != nil
}
