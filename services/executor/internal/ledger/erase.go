package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var errOpen = errors.New("the job has not ended, or has a write in doubt")

// erasedCustomer replaces the customer in an erased charge. With an empty one, the charge would count against the tenant's budget.
const erasedCustomer = "\x01erased"

func isOpen(job *pb.Job) bool { return job.Outcome == nil || unsettledWrite(job) != nil }

func isErased(job *pb.Job) bool { return job.Outcome.GetReason() == string(outcome.Erased) }

// StillOpen returns the tickets that Erase would leave as they are.
func (l *Ledger) StillOpen(ctx context.Context, tenant string, tickets []string) (open []string, err error) {
	for _, ticket := range tickets {
		job, err := l.Job(ctx, Key{Tenant: tenant, Ticket: ticket})
		if errors.Is(err, ErrNoJob) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if isOpen(job) {
			open = append(open, ticket)
		}
	}
	return open, nil
}

// Erase keeps of each ticket only what stops its effects from happening again: its id, its once keys, which are digests, and
// its charges without their customer. It returns the tickets that haven't ended or have a write in doubt, and doesn't erase those.
func (l *Ledger) Erase(ctx context.Context, tenant string, tickets []string) (open []string, err error) {
	return l.eraseUnless(ctx, tenant, tickets, isOpen)
}

// EraseAgain erases tickets that were erased after the snapshot that has been restored.
// They had ended by the time of that erasure, so it erases them even if the snapshot has them open.
func (l *Ledger) EraseAgain(ctx context.Context, tenant string, tickets []string) error {
	_, err := l.eraseUnless(ctx, tenant, tickets, func(*pb.Job) bool { return false })
	return err
}

func (l *Ledger) eraseUnless(ctx context.Context, tenant string, tickets []string, keep func(*pb.Job) bool) (kept []string, err error) {
	for _, ticket := range tickets {
		key := Key{Tenant: tenant, Ticket: ticket}
		_, err := l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
			if keep(job) {
				return errOpen
			}
			return eraseJob(ctx, tx, key, job)
		})
		switch {
		case errors.Is(err, errOpen):
			kept = append(kept, ticket)
		case err != nil && !errors.Is(err, ErrNoJob):
			return nil, err
		}
	}
	if l.postgres {
		return kept, nil
	}
	return kept, sqldb.EmptyWAL(ctx, l.db) // the write-ahead log still has the old rows
}

func eraseJob(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job) error {
	job.Reset()
	job.Permit = &pb.Permit{Header: &pb.Header{Tenant: key.Tenant, TicketId: key.Ticket}}
	job.Outcome = outcome.New(outcome.Escalated, outcome.Erased)
	const update = `UPDATE interlock_charges SET customer = $3 WHERE tenant = $1 AND ticket = $2 AND customer <> ''`
	if _, err := tx.ExecContext(ctx, update, key.Tenant, key.Ticket, erasedCustomer); err != nil {
		return fmt.Errorf("erasing the customer from a job's charges: %w", err)
	}
	return nil
}

// withoutCustomer returns charges as they would be after an erasure.
func withoutCustomer(charges []policy.Charge) []policy.Charge {
	charges = slices.Clone(charges)
	for i := range charges {
		if charges[i].Customer != "" {
			charges[i].Customer = erasedCustomer
		}
	}
	return charges
}

// IsErased reports whether a ticket's job has been erased.
func (l *Ledger) IsErased(ctx context.Context, key Key) (bool, error) {
	job, err := l.Job(ctx, key.anyAttempt())
	if err != nil {
		return false, err
	}
	return isErased(job), nil
}
