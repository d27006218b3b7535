package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
)

// Snapshot copies a folder's log to a new file while the service goes on, and returns the signed heads that go with it.
func Snapshot(ctx context.Context, dir, path string) (sealedHeads []byte, err error) {
	if sealedHeads, err = os.ReadFile(anchorPath(dir)); err != nil { // first, since the database may only be ahead of it
		return nil, fmt.Errorf("the audit service has not run in this folder: %w", err)
	}
	return sealedHeads, sqldb.SnapshotSQLite(ctx, logPath(dir), path)
}

// PrepareRestore verifies a Snapshot with the folder's keys, and returns what moves it into place.
// A log that is there already stays, and must hold all that the snapshot's heads cover.
func PrepareRestore(ctx context.Context, dir, path string, sealedHeads []byte) (install func() error, err error) {
	keys, err := seal.LoadKeyring(dir)
	if err != nil {
		return nil, err
	}
	anchored, err := openHeads(sealedHeads, keys, "the backup's log")
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, seal.RestoreAdvice(err))
	}
	if _, err := os.Stat(logPath(dir)); !errors.Is(err, fs.ErrNotExist) {
		if _, err = verify(ctx, logPath(dir), keys, anchored); err == nil {
			_, err = verifyChains(ctx, dir)
		}
		if err != nil {
			return nil, fmt.Errorf("this folder has a log that is not the backup's or a later state of it (%w); move data/audit.* aside", err)
		}
		return func() error { return nil }, nil
	}
	if _, err := verify(ctx, path, keys, anchored); err != nil {
		return nil, fmt.Errorf("the backup's log does not verify: %w", err)
	}
	// SQLite would replay the journal of a log that was lost onto this one.
	if _, err := os.Stat(logPath(dir) + "-wal"); err == nil {
		return nil, errors.New("this folder has the remains of another log; move data/audit.* aside")
	}
	return func() error {
		if err := anchor(dir, sealedHeads); err != nil {
			return err
		}
		return os.Rename(path, logPath(dir))
	}, nil
}

// ErasedSince returns, by tenant, the tickets that a folder's log has erased since a time.
func ErasedSince(ctx context.Context, dir string, since time.Time) (map[string][]string, error) {
	db := sqldb.OpenSQLite(logPath(dir), sqldb.ReadOnly)
	defer db.Close()
	rows, err := db.QueryContext(ctx, `SELECT DISTINCT e.tenant, e.ticket_id
		FROM events erasure CROSS JOIN json_each(erasure.record -> 'facts' ->> $1) place CROSS JOIN events e ON e.tenant = erasure.tenant AND e.seq = place.value
		WHERE erasure.kind = $2 AND erasure.at >= $3 AND e.kind IN ($4, $5)`,
		erasedFact, string(event.Erased), since.UTC().Format(timeLayout), string(event.Accepted), string(event.Outcome))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	erased := map[string][]string{}
	for rows.Next() {
		var tenant, ticket string
		if err := rows.Scan(&tenant, &ticket); err != nil {
			return nil, err
		}
		erased[tenant] = append(erased[tenant], ticket)
	}
	return erased, rows.Err()
}
