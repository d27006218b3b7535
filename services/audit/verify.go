package audit

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"os"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Report describes a log that verified.
type Report struct {
	Chains int
	Events int64
	// Unanchored counts the events past the heads that are kept outside the database.
	Unanchored int64
}

// Verify checks the whole log in an operator's folder, with public keys alone and whether or not
// the service is running. Its error names the first edit, gap, reordering or cut tail, or else an effect that no ticket asked for.
func Verify(ctx context.Context, dir string) (Report, error) {
	report, err := verifyChains(ctx, dir)
	if err != nil {
		return report, err
	}
	return report, checkAcceptances(ctx, logPath(dir))
}

// checkAcceptances finds the effects of tickets that ingest didn't accept, or accepted from another requester.
func checkAcceptances(ctx context.Context, path string) error {
	db := sqldb.OpenSQLite(path, sqldb.ReadOnly)
	defer db.Close()
	const unasked = `SELECT e.seq, e.tenant, coalesce(e.ticket_id, ''), coalesce(e.tool, ''), count(*) OVER () FROM events e
		WHERE e.kind IN ($1, $2, $3) AND NOT EXISTS (SELECT 1 FROM events a INDEXED BY events_by_ticket
			WHERE a.ticket_id = e.ticket_id AND a.tenant = e.tenant AND a.kind = $4 AND a.record ->> 'service' = $5
			AND coalesce(a.requester = e.requester, true)) -- an erasure leaves none to compare
		ORDER BY e.id LIMIT 1`
	var r row
	var ticket, tool string
	var all int
	err := db.QueryRowContext(ctx, unasked, event.EffectStarted, event.EffectDone, event.EffectPending, event.Accepted, seal.Ingest).
		Scan(&r.seq, &r.tenant, &ticket, &tool, &all)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return fmt.Errorf("matching effects to tickets: %w", err)
	default:
		return fmt.Errorf("the chains are intact, but event %d of %s is an effect with no acceptance: %s ran for the ticket %q, "+
			"which was never accepted from that requester (%d such events in all)", r.seq, r.tenant, tool, ticket, all)
	}
}

func verifyChains(ctx context.Context, dir string) (Report, error) {
	keys, err := seal.LoadKeyring(dir)
	if err != nil {
		return Report{}, err
	}
	if _, err := os.Stat(logPath(dir)); err != nil {
		return Report{}, fmt.Errorf("there is no log, so either no service has run here or it was removed: %w", err)
	}
	anchored, err := anchoredHeads(dir, keys) // first, since the database may only be ahead of it
	if err != nil {
		return Report{}, err
	}
	return verify(ctx, logPath(dir), keys, anchored)
}

func verify(ctx context.Context, path string, keys *seal.Keyring, anchored heads) (report Report, err error) {
	db := sqldb.OpenSQLite(path, sqldb.ReadOnly)
	defer db.Close()
	err = sqldb.Transact(ctx, db, func(snapshot *sql.Tx) error {
		stored, err := storedHeads(ctx, snapshot, keys)
		if err != nil {
			return err
		}
		reached, err := walk(ctx, snapshot, anchored)
		if err != nil {
			return err
		}
		for _, signed := range []heads{anchored, stored} {
			for chain, head := range yamlfile.Sorted(signed) {
				if end := reached[chain].GetSeq(); end < head.Seq {
					return fmt.Errorf("the chain of %s ends at event %d, but %d were signed", chain, end, head.Seq)
				}
			}
		}
		for chain, head := range yamlfile.Sorted(reached) {
			if !proto.Equal(head, stored[chain]) {
				return fmt.Errorf("the chain of %s doesn't end in its signed head", chain)
			}
			report.Chains++
			report.Events += head.Seq
			report.Unanchored += head.Seq - anchored[chain].GetSeq()
		}
		if err := checkSearchable(ctx, snapshot); err != nil {
			return err
		}
		return checkStandings(ctx, snapshot)
	})
	return report, err
}

// checkSearchable finds an event that is intact in its chain, but that Search would pass over.
func checkSearchable(ctx context.Context, snapshot *sql.Tx) error {
	const hidden = `SELECT seq, tenant FROM events
		WHERE id < 1 OR 'blob' IN (typeof(tenant), typeof(requester), typeof(customer))
		OR (at, ticket_id, kind, tool, skill, skill_version, incident) IS NOT (record ->> 'at', record ->> 'ticket_id',
			record ->> 'kind', record ->> 'tool', record ->> 'skill', record ->> 'skill_version', record ->> 'incident')
		ORDER BY id LIMIT 1`
	var r row
	switch err := snapshot.QueryRowContext(ctx, hidden).Scan(&r.seq, &r.tenant); {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	default:
		return fmt.Errorf("event %d of %s: it is hidden from searches", r.seq, r.tenant)
	}
}

// walk follows every chain in the order in which searches show it, and returns where each ends.
func walk(ctx context.Context, snapshot *sql.Tx, anchored heads) (heads, error) {
	rows, err := snapshot.QueryContext(ctx, selectRows+` ORDER BY e.id`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	reached, blanks := heads{}, blanks{}
	for rows.Next() {
		r, err := scanRow(rows)
		if err != nil {
			return nil, err
		}
		previous := reached[r.tenant]
		head := &pb.Head{Seq: previous.GetSeq() + 1, Hash: link(previous.GetHash(), r.text)}
		switch anchor := anchored[r.tenant]; {
		case r.seq != head.Seq:
			err = errors.New("it is missing or out of order")
		case r.hash != hex.EncodeToString(head.Hash):
			err = errors.New("it was changed")
		case anchor.GetSeq() == head.Seq && !bytes.Equal(anchor.Hash, head.Hash):
			err = errors.New("the chain up to it is not the one that was signed")
		default:
			var entry *pb.AuditEntry
			if entry, err = r.entry(); err == nil {
				blanks.note(entry)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("event %d of %s: %w", head.Seq, r.tenant, err)
		}
		reached[r.tenant] = head
	}
	return reached, cmp.Or(rows.Err(), blanks.unaccounted())
}
