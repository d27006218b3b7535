package ledger

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var errOpen = errors.New("the job has not ended, or has a write in doubt")

// nobody stands for the customer in an erased charge. An empty one would count against the tenant's budget.
const nobody = "\x01erased"

func isOpen(job *pb.Job) bool { return job.Outcome == nil || unsettled(job) != nil }

// StillOpen returns the tickets that Erase would leave.
func (l *Ledger) StillOpen(ctx context.Context, tenant string, tickets []string) (open []string, err error) {
	for _, ticket := range tickets {
		if job, err := l.Job(ctx, Key{Tenant: tenant, Ticket: ticket}); err == nil && isOpen(job) {
			open = append(open, ticket)
		} else if err != nil && !errors.Is(err, ErrNoJob) {
			return nil, err
		}
	}
	return open, nil
}

// Erase leaves of each ticket only what keeps its effects from happening again: its id and the digests that are its
// once keys. It returns those that are open, which it leaves as they are.
func (l *Ledger) Erase(ctx context.Context, tenant string, tickets []string) (open []string, err error) {
	return l.erase(ctx, tenant, tickets, isOpen)
}

// EraseAgain is for tickets that were erased after the snapshot that has been restored. They had ended by then, whatever it says.
func (l *Ledger) EraseAgain(ctx context.Context, tenant string, tickets []string) error {
	_, err := l.erase(ctx, tenant, tickets, func(*pb.Job) bool { return false })
	return err
}

func (l *Ledger) erase(ctx context.Context, tenant string, tickets []string, leave func(*pb.Job) bool) (open []string, err error) {
	for _, ticket := range tickets {
		_, err := l.transact(ctx, Key{Tenant: tenant, Ticket: ticket}, func(tx *sql.Tx, job *pb.Job) error {
			if leave(job) {
				return errOpen
			}
			job.Reset()
			job.Permit, job.Outcome = &pb.Permit{Header: &pb.Header{Tenant: tenant, TicketId: ticket}}, outcome.New(outcome.Escalated, outcome.Erased)
			_, err := tx.ExecContext(ctx, `UPDATE interlock_charges SET customer = $3 WHERE tenant = $1 AND ticket = $2 AND customer <> ''`, tenant, ticket, nobody)
			return err
		})
		if errors.Is(err, errOpen) {
			open = append(open, ticket)
		} else if err != nil && !errors.Is(err, ErrNoJob) {
			return nil, err
		}
	}
	if !l.postgres {
		err = sqldb.EmptyWAL(ctx, l.db)
	}
	return open, err
}

// withoutCustomer returns charges as they would be after an erasure.
func withoutCustomer(charges []policy.Charge) []policy.Charge {
	charges = slices.Clone(charges)
	for i := range charges {
		if charges[i].Customer != "" {
			charges[i].Customer = nobody
		}
	}
	return charges
}

func isErased(job *pb.Job) bool { return job.Outcome.GetReason() == string(outcome.Erased) }
