package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// spendConsent lets only one ticket answer a confirmation, whatever becomes of the conversation's record on the bus.
func spendConsent(ctx context.Context, tx *sql.Tx, key Key, consent *pb.Consent) error {
	if consent == nil {
		return nil
	}
	// The yes is stored as a once key. No step is named yes.spent, so nothing releases it.
	// The update changes nothing, and is there so that RETURNING gives the ticket that has the key.
	const upsert = `INSERT INTO interlock_once_keys (tenant, once_key, ticket, step) VALUES ($1, $2, $3, 'yes.spent')
		ON CONFLICT (tenant, once_key) DO UPDATE SET step = excluded.step RETURNING ticket`
	onceKey := fmt.Sprintf("yes %x", sha256.Sum256([]byte(consent.AskedIn)))
	var spentBy string
	if err := tx.QueryRowContext(ctx, upsert, key.Tenant, onceKey, key.Ticket).Scan(&spentBy); err != nil {
		return fmt.Errorf("spending a yes: %w", err)
	}
	if spentBy != key.Ticket {
		return outcome.Stopf(outcome.Unconfirmed, "another ticket has answered the question")
	}
	return nil
}

// lockReservations lets one of a tenant's jobs reserve at a time, or two could each see room in the same budget.
// SQLite has one writer at a time anyway.
func (l *Ledger) lockReservations(ctx context.Context, tx *sql.Tx, tenant string, rulings []policy.Ruling) error {
	reserves := slices.ContainsFunc(rulings, func(r policy.Ruling) bool { return r.OnceKey != "" || len(r.Charges) > 0 })
	if !l.postgres || !reserves {
		return nil
	}
	// Replicas of different releases may share the ledger, so the lock's name must not change.
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "interlock claims of "+tenant); err != nil {
		return fmt.Errorf("locking the tenant's reservations: %w", err)
	}
	return nil
}

// reserve takes an effect's once key and charges its budgets. It raises the ruling's risk for each budget that has no room,
// and returns an *outcome.Stop if the key is taken or the risk is now Critical.
func reserve(ctx context.Context, tx *sql.Tx, key Key, effect *pb.Effect, ruling *policy.Ruling) error {
	if ruling.OnceKey != "" {
		if err := takeOnceKey(ctx, tx, key, effect, ruling.OnceKey); err != nil {
			return err
		}
	}
	now := time.Now()
	for _, charge := range ruling.Charges {
		spent, err := spentInWindow(ctx, tx, key.Tenant, charge, now)
		if err != nil {
			return err
		}
		if budget := charge.Budget; charge.Amount > budget.Max-spent {
			ruling.Raise(budget.Risk, "%s would go over the budget %s", effect.Tool, budget.Name)
		}
		if err := addCharge(ctx, tx, key, effect.Step, charge, now); err != nil {
			return err
		}
	}
	return ruling.Refusal()
}

func takeOnceKey(ctx context.Context, tx *sql.Tx, key Key, effect *pb.Effect, onceKey string) error {
	const insert = `INSERT INTO interlock_once_keys (tenant, once_key, ticket, step) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING RETURNING step`
	err := tx.QueryRowContext(ctx, insert, key.Tenant, onceKey, key.Ticket, effect.Step).Scan(new(string))
	if errors.Is(err, sql.ErrNoRows) {
		return &outcome.Stop{Reason: outcome.AlreadyDone, Cause: effect.Tool}
	}
	if err != nil {
		return fmt.Errorf("reserving a once key: %w", err)
	}
	return nil
}

// spentInWindow returns how much of a charge's budget is used, by the charge's customer if the budget is for each customer.
func spentInWindow(ctx context.Context, tx *sql.Tx, tenant string, charge policy.Charge, now time.Time) (int64, error) {
	const sum = `SELECT COALESCE(SUM(amount), 0) FROM interlock_charges
		WHERE tenant = $1 AND budget = $2 AND currency = $3 AND customer = $4 AND charged_at > $5`
	budget := charge.Budget
	windowStart := now.Add(-budget.Window).UnixNano()
	var spent int64
	if err := tx.QueryRowContext(ctx, sum, tenant, budget.Name, budget.Currency, charge.Customer, windowStart).Scan(&spent); err != nil {
		return 0, fmt.Errorf("adding up the budget %s: %w", budget.Name, err)
	}
	return spent, nil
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

// release frees the once key and the charges of one step.
func release(ctx context.Context, tx *sql.Tx, key Key, step string) error {
	for _, table := range []string{"interlock_once_keys", "interlock_charges"} {
		statement := `DELETE FROM ` + table + ` WHERE tenant = $1 AND ticket = $2 AND step = $3`
		if _, err := tx.ExecContext(ctx, statement, key.Tenant, key.Ticket, step); err != nil {
			return fmt.Errorf("releasing the reservations of step %s: %w", step, err)
		}
	}
	return nil
}
