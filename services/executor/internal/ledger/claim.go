package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrNeedsApproval means that a claim was not made because an effect is High.
var ErrNeedsApproval = errors.New("the plan needs approval")

// A Warrant is the consent that a caller has verified for a plan.
type Warrant struct {
	// Decision is a supervisor's approval of these effects.
	Decision *pb.Sealed
	// Consent is the customer's yes.
	Consent *pb.Consent
}

// Claim freezes a rehearsed plan, spends its approval or its yes and reserves its once keys and budgets, all or nothing.
// Budgets raise the rehearsal's rulings and effects in place. An *outcome.Stop means that the plan must not run.
func (l *Ledger) Claim(ctx context.Context, key Key, r plansim.Result, w Warrant) (*pb.Job, error) {
	approved := w.Decision != nil
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error {
		// The approval may have lapsed or been taken back since the caller read it.
		if job.Frozen != nil || job.Approval != nil && !approved || approved && !proto.Equal(w.Decision, job.Decision) {
			return nil
		}
		if approved && Expired(job.Approval) {
			return &outcome.Stop{Reason: outcome.ApprovalExpired}
		}
		if err := spend(ctx, tx, key, w.Consent); err != nil {
			return err
		}
		if err := l.takeTurn(ctx, tx, key.Tenant, r.Rulings); err != nil {
			return err
		}
		for i, effect := range r.Simulation.Effects {
			if err := reserve(ctx, tx, key, effect, &r.Rulings[i]); err != nil {
				return err
			}
			if approved && job.Approval.Effects[i].Risk == tool.High.String() {
				r.Rulings[i].Raise(tool.High, "it was approved as such")
			}
			effect.Risk = r.Rulings[i].Risk.String()
		}
		if r.NeedsApproval() && !approved {
			return ErrNeedsApproval
		}
		job.Frozen = r.Simulation
		return nil
	})
}

// spend lets only one ticket answer a confirmation, whatever becomes of the conversation's record on the bus.
func spend(ctx context.Context, tx *sql.Tx, key Key, consent *pb.Consent) error {
	if consent == nil {
		return nil
	}
	// No step has this name, so nothing releases the key.
	const upsert = `INSERT INTO interlock_once_keys (tenant, once_key, ticket, step) VALUES ($1, $2, $3, 'yes.spent')
		ON CONFLICT (tenant, once_key) DO UPDATE SET step = excluded.step RETURNING ticket`
	var spender string
	question := fmt.Sprintf("yes %x", sha256.Sum256([]byte(consent.AskedIn)))
	if err := tx.QueryRowContext(ctx, upsert, key.Tenant, question, key.Ticket).Scan(&spender); err != nil {
		return fmt.Errorf("spending a yes: %w", err)
	}
	if spender != key.Ticket {
		return outcome.Stopf(outcome.Unconfirmed, "another ticket has answered the question")
	}
	return nil
}

// Unclaim undoes the claim of a job that has not acted, so that it is checked and claimed afresh.
func (l *Ledger) Unclaim(ctx context.Context, key Key) (*pb.Job, error) {
	return l.update(ctx, key, func(tx *sql.Tx, job *pb.Job) error { return unclaim(ctx, tx, key, job) })
}

func unclaim(ctx context.Context, tx *sql.Tx, key Key, job *pb.Job) error {
	if Acted(job) {
		return nil
	}
	for _, planned := range job.Frozen.GetEffects() {
		if err := release(ctx, tx, key, planned.Step); err != nil {
			return err
		}
	}
	job.Frozen, job.Writes = nil, nil
	return nil
}

// takeTurn lets one of a tenant's claims reserve at a time, or two could each see room in one budget.
func (l *Ledger) takeTurn(ctx context.Context, tx *sql.Tx, tenant string, rulings []policy.Ruling) (err error) {
	if l.postgres && slices.ContainsFunc(rulings, func(r policy.Ruling) bool { return r.OnceKey != "" || len(r.Charges) > 0 }) {
		_, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "interlock claims of "+tenant)
	}
	return err
}

func reserve(ctx context.Context, tx *sql.Tx, key Key, effect *pb.Effect, ruling *policy.Ruling) error {
	if ruling.OnceKey != "" {
		const insert = `INSERT INTO interlock_once_keys (tenant, once_key, ticket, step) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING step`
		err := tx.QueryRowContext(ctx, insert, key.Tenant, ruling.OnceKey, key.Ticket, effect.Step).Scan(new(string))
		if errors.Is(err, sql.ErrNoRows) {
			return &outcome.Stop{Reason: outcome.AlreadyDone, Cause: effect.Tool}
		} else if err != nil {
			return err
		}
	}
	now := time.Now()
	for _, c := range ruling.Charges {
		const sum = `SELECT COALESCE(SUM(amount), 0) FROM interlock_charges
			WHERE tenant = $1 AND budget = $2 AND currency = $3 AND customer = $4 AND charged_at > $5`
		b, spent := c.Budget, int64(0)
		if err := tx.QueryRowContext(ctx, sum, key.Tenant, b.Name, b.Currency, c.Customer, now.Add(-b.Window).UnixNano()).Scan(&spent); err != nil {
			return err
		}
		if c.Amount > b.Max-spent {
			ruling.Raise(b.Risk, "%s would go over the budget %s", effect.Tool, b.Name)
		}
		if err := addCharge(ctx, tx, key, effect.Step, c, now); err != nil {
			return err
		}
	}
	return ruling.Refusal()
}

func addCharge(ctx context.Context, tx *sql.Tx, key Key, step string, charge policy.Charge, at time.Time) error {
	const insert = `INSERT INTO interlock_charges (tenant, ticket, step, budget, currency, customer, amount, charged_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`
	budget := charge.Budget
	_, err := tx.ExecContext(ctx, insert,
		key.Tenant, key.Ticket, step, budget.Name, budget.Currency, charge.Customer, charge.Amount, at.UnixNano())
	if err != nil {
		return fmt.Errorf("charging the budget %s: %w", budget.Name, err)
	}
	return nil
}
