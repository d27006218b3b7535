package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
)

// A Report describes a log that verified.
type Report struct {
	Chains int
	Events int64
	// Unanchored counts the events past the heads that are kept outside the database.
	Unanchored int64
}

// Verify checks the whole log in an operator's folder, with public keys alone and whether or not the service is running.
// Its error names the first edit, gap, reordering or shortened chain, or else an effect that no ticket asked for.
func Verify(ctx context.Context, dir string) (Report, error) {
	report, err := verifyFolder(ctx, dir)
	if err != nil {
		return report, err
	}
	return report, checkAcceptances(ctx, logPath(dir))
}

// verifyFolder checks a folder's log against the folder's own keys and anchor.
func verifyFolder(ctx context.Context, dir string) (Report, error) {
	keys, err := seal.LoadKeyring(dir)
	if err != nil {
		return Report{}, err
	}
	if _, err := os.Stat(logPath(dir)); err != nil {
		return Report{}, fmt.Errorf("there is no log, so either no service has run here or it was removed: %w", err)
	}
	// The anchor is read first, because the database may be ahead of it but never behind.
	anchored, err := anchoredHeads(dir, keys)
	if err != nil {
		return Report{}, err
	}
	return verifyFile(ctx, logPath(dir), keys, anchored)
}

// verifyFile checks a database as of one moment, so the service may go on appending.
func verifyFile(ctx context.Context, path string, keys *seal.Keyring, anchored heads) (Report, error) {
	db := sqldb.OpenSQLite(path, sqldb.ReadOnly)
	defer db.Close()
	var report Report
	err := sqldb.Transact(ctx, db, func(snapshot *sql.Tx) error {
		stored, err := storedHeads(ctx, snapshot, keys)
		if err != nil {
			return err
		}
		reached, err := walkChains(ctx, snapshot, anchored)
		if err != nil {
			return err
		}
		if err := checkHeads(reached, anchored, stored); err != nil {
			return err
		}
		report = newReport(reached, anchored)
		if err := checkSearchable(ctx, snapshot); err != nil {
			return err
		}
		return checkTicketStatuses(ctx, snapshot)
	})
	return report, err
}

func newReport(reached, anchored heads) Report {
	report := Report{Chains: len(reached)}
	for chain, head := range reached {
		report.Events += head.Seq
		report.Unanchored += head.Seq - anchored[chain].GetSeq()
	}
	return report
}

// checkSearchable returns an error for an event that is intact in its chain, but that Search would miss: one before the first
// page, one with a name stored as a blob, or one whose columns are no longer computed from its record.
func checkSearchable(ctx context.Context, snapshot *sql.Tx) error {
	const firstHidden = `SELECT seq, tenant FROM events
		WHERE id < 1 OR 'blob' IN (typeof(tenant), typeof(requester), typeof(customer))
		OR (at, ticket_id, kind, tool, skill, skill_version, incident) IS NOT (record ->> 'at', record ->> 'ticket_id',
			record ->> 'kind', record ->> 'tool', record ->> 'skill', record ->> 'skill_version', record ->> 'incident')
		ORDER BY id LIMIT 1`
	var seq int64
	var tenant string
	err := snapshot.QueryRowContext(ctx, firstHidden).Scan(&seq, &tenant)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("looking for hidden events: %w", err)
	}
	return fmt.Errorf("event %d of %s: it is hidden from searches", seq, tenant)
}

// checkAcceptances returns an error for an effect whose ticket ingest didn't accept, or accepted from another requester.
func checkAcceptances(ctx context.Context, path string) error {
	db := sqldb.OpenSQLite(path, sqldb.ReadOnly)
	defer db.Close()
	const firstUnasked = `SELECT e.seq, e.tenant, coalesce(e.ticket_id, ''), coalesce(e.tool, ''), count(*) OVER () FROM events e
		WHERE e.kind IN ($1, $2, $3) AND NOT EXISTS (SELECT 1 FROM events a INDEXED BY events_by_ticket
			WHERE a.ticket_id = e.ticket_id AND a.tenant = e.tenant AND a.kind = $4 AND a.record ->> 'service' = $5
			AND coalesce(a.requester = e.requester, true)) -- an erasure leaves no requester to compare
		ORDER BY e.id LIMIT 1`
	var seq, total int64
	var tenant, ticket, tool string
	err := db.QueryRowContext(ctx, firstUnasked, event.EffectStarted, event.EffectDone, event.EffectPending, event.Accepted, seal.Ingest).
		Scan(&seq, &tenant, &ticket, &tool, &total)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("matching effects to tickets: %w", err)
	}
	return fmt.Errorf("the chains are intact, but event %d of %s is an effect with no acceptance: %s ran for the ticket %q, "+
		"which was never accepted from that requester (%d such events in all)", seq, tenant, tool, ticket, total)
}
