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
	// The anchor is read first, because the database may be ahead of it but never behind.
	sealedHeads, err = os.ReadFile(anchorPath(dir))
	if err != nil {
		return nil, fmt.Errorf("the audit service has not run in this folder: %w", err)
	}
	return sealedHeads, sqldb.SnapshotSQLite(ctx, logPath(dir), path)
}

// PrepareRestore verifies a Snapshot with the folder's keys, and returns a function that moves it into place.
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
		if err := checkContinues(ctx, dir, keys, anchored); err != nil {
			return nil, fmt.Errorf("this folder has a log that is not the backup's or a later state of it (%w); "+
				"move data/audit.* aside", err)
		}
		return func() error { return nil }, nil
	}

	if _, err := verifyFile(ctx, path, keys, anchored); err != nil {
		return nil, fmt.Errorf("the backup's log does not verify: %w", err)
	}
	// SQLite would replay the journal of a log that was lost onto this one.
	if _, err := os.Stat(logPath(dir) + "-wal"); err == nil {
		return nil, errors.New("this folder has the remains of another log; move data/audit.* aside")
	}
	return func() error { return installSnapshot(dir, path, sealedHeads) }, nil
}

// checkContinues returns an error unless a folder's log holds all that a backup's heads cover, and verifies by its own anchor too.
func checkContinues(ctx context.Context, dir string, keys *seal.Keyring, backedUp heads) error {
	if _, err := verifyFile(ctx, logPath(dir), keys, backedUp); err != nil {
		return err
	}
	_, err := verifyFolder(ctx, dir)
	return err
}

func installSnapshot(dir, path string, sealedHeads []byte) error {
	if err := writeAnchor(dir, sealedHeads); err != nil {
		return err
	}
	if err := os.Rename(path, logPath(dir)); err != nil {
		return fmt.Errorf("moving the backup's log into place: %w", err)
	}
	return nil
}

// ErasedSince returns, by tenant, the tickets that a folder's log has erased since a time.
func ErasedSince(ctx context.Context, dir string, since time.Time) (map[string][]string, error) {
	db := sqldb.OpenSQLite(logPath(dir), sqldb.ReadOnly)
	defer db.Close()
	// An erasure lists the events that it erased. A ticket counts if its acceptance or its outcome is among those.
	const query = `SELECT DISTINCT e.tenant, e.ticket_id FROM events erasure
		CROSS JOIN json_each(erasure.record -> 'facts' ->> $1) listed
		CROSS JOIN events e ON e.tenant = erasure.tenant AND e.seq = listed.value
		WHERE erasure.kind = $2 AND erasure.at >= $3 AND e.kind IN ($4, $5)`
	rows, err := db.QueryContext(ctx, query,
		erasedFact, string(event.Erased), since.UTC().Format(timeLayout), string(event.Accepted), string(event.Outcome))
	if err != nil {
		return nil, fmt.Errorf("listing erased tickets: %w", err)
	}
	defer rows.Close()
	erased := map[string][]string{}
	for rows.Next() {
		var tenant, ticket string
		if err := rows.Scan(&tenant, &ticket); err != nil {
			return nil, fmt.Errorf("reading an erased ticket: %w", err)
		}
		erased[tenant] = append(erased[tenant], ticket)
	}
	return erased, rows.Err()
}
