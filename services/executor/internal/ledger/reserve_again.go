package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// reserveAgain gives a once key and charges to a write that a late result shows to have happened, whatever room the budgets have.
// It takes the key from any other ticket, which could otherwise release it, and returns that ticket.
//
// The reservations are stored under a name that no step has, so no later finding or job releases them, and they replace none
// of another attempt at the ticket. At worst, a budget counts one write twice.
func reserveAgain(ctx context.Context, tx *sql.Tx, key Key, step string, ruling policy.Ruling) (otherTicket string, err error) {
	name := fmt.Sprintf("%s.late.%d", step, key.Attempt)
	if err := release(ctx, tx, key, name); err != nil { // so that a second late result doesn't add the charges twice
		return "", err
	}
	for _, charge := range ruling.Charges {
		if err := addCharge(ctx, tx, key, name, charge, time.Now()); err != nil {
			return "", err
		}
	}
	if ruling.OnceKey == "" {
		return "", nil
	}
	const findOther = `SELECT ticket FROM interlock_once_keys WHERE tenant = $1 AND once_key = $2 AND ticket <> $3`
	err = tx.QueryRowContext(ctx, findOther, key.Tenant, ruling.OnceKey, key.Ticket).Scan(&otherTicket)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return "", fmt.Errorf("looking up a once key: %w", err)
	}
	const take = `INSERT INTO interlock_once_keys (tenant, once_key, ticket, step) VALUES ($1, $2, $3, $4)
		ON CONFLICT (tenant, once_key) DO UPDATE SET ticket = excluded.ticket, step = excluded.step`
	if _, err := tx.ExecContext(ctx, take, key.Tenant, ruling.OnceKey, key.Ticket, name); err != nil {
		return "", fmt.Errorf("reserving a once key again: %w", err)
	}
	return otherTicket, nil
}

// checkOnceKeyKept returns an *outcome.Stop if reserveAgain has taken an effect's once key since its job was frozen.
func checkOnceKeyKept(ctx context.Context, tx *sql.Tx, key Key, effect *pb.Effect, onceKey string) error {
	if onceKey == "" {
		return nil
	}
	const find = `SELECT EXISTS (SELECT 1 FROM interlock_once_keys
		WHERE tenant = $1 AND once_key = $2 AND (ticket <> $3 OR step <> $4))`
	var taken bool
	if err := tx.QueryRowContext(ctx, find, key.Tenant, onceKey, key.Ticket, effect.Step).Scan(&taken); err != nil {
		return fmt.Errorf("checking a once key: %w", err)
	}
	if taken {
		return &outcome.Stop{Reason: outcome.AlreadyDone, Cause: effect.Tool}
	}
	return nil
}
