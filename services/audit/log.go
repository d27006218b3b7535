package audit

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

//go:embed migrations
var migrations embed.FS

func logPath(dir string) string { return filepath.Join(dir, "data", "audit.db") }

// A Log is the audit database, held by its one writer. Search may be called during Append.
type Log struct {
	dir            string
	writer, reader *sql.DB
	lock           *flock.Flock
	signer         *seal.Signer

	appending sync.Mutex
	heads     heads
}

// Open takes the log in an operator's folder, creating it if need be.
func Open(ctx context.Context, dir string, signer *seal.Signer, keys *seal.Keyring) (_ *Log, err error) {
	files, _ := fs.Sub(migrations, "migrations") // the path is valid
	l := &Log{dir: dir, signer: signer, lock: flock.New(logPath(dir) + ".writer"), reader: sqldb.OpenSQLite(logPath(dir), sqldb.ReadOnly)}
	if l.writer, err = sqldb.OpenSQLiteStore(ctx, logPath(dir), files); err != nil {
		return nil, err
	}
	if locked, _ := l.lock.TryLock(); !locked {
		err = errors.New("another audit service is writing this log, and a log has one writer")
	} else if l.heads, err = resumeHeads(ctx, l.writer, dir, keys); err == nil {
		err = l.Append(ctx, nil) // anchors what a crash left unanchored
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close releases the log.
func (l *Log) Close() error { return errors.Join(l.reader.Close(), l.writer.Close(), l.lock.Close()) }

// Append adds the entries whose ids are new. When it returns nil, they are durable and anchored.
func (l *Log) Append(ctx context.Context, entries []*pb.AuditEntry) error {
	return l.extend(ctx, func(*sql.Tx) ([]*pb.AuditEntry, error) { return entries, nil })
}

// extend commits a change together with the entries that it returns.
func (l *Log) extend(ctx context.Context, change func(*sql.Tx) ([]*pb.AuditEntry, error)) error {
	l.appending.Lock()
	defer l.appending.Unlock()
	next := maps.Clone(l.heads)
	var sealed []byte
	err := sqldb.Transact(ctx, l.writer, func(tx *sql.Tx) error {
		entries, err := change(tx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := appendOne(ctx, tx, next, entry); err != nil {
				return err
			}
		}
		if sealed, err = l.signer.Marshal(&pb.Heads{Chains: next}); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO heads (id, sealed) VALUES (1, $1)`, sealed)
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", logPath(l.dir), err)
	}
	l.heads = next
	return anchor(l.dir, sealed)
}

func appendOne(ctx context.Context, tx *sql.Tx, heads heads, entry *pb.AuditEntry) (err error) {
	e := entry.Event
	var key []byte
	if hasPersonal(e) {
		if key, err = requesterKey(ctx, tx, e); err != nil {
			return err
		}
	}
	r, err := newRow(entry, heads[e.Tenant], key)
	if err != nil {
		return err
	}
	hash := link(heads[e.Tenant].GetHash(), r.text)
	const insert = `INSERT INTO events (tenant, seq, record, hash, requester, customer, personal) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (tenant, event_id) DO NOTHING`
	result, err := tx.ExecContext(ctx, insert, r.tenant, r.seq, r.text, hex.EncodeToString(hash), r.requester, r.customer, r.personal)
	if err != nil {
		return err
	} else if added, _ := result.RowsAffected(); added == 0 { // SQLite always knows both
		return nil
	}
	r.id, _ = result.LastInsertId()
	heads[e.Tenant] = &pb.Head{Seq: r.seq, Hash: hash}
	return moveTicket(ctx, tx, r.id, e)
}

func requesterKey(ctx context.Context, tx *sql.Tx, e *pb.Event) (key []byte, err error) {
	err = tx.QueryRowContext(ctx, `SELECT key FROM requester_keys WHERE tenant = $1 AND requester = $2`, e.Tenant, e.Requester).Scan(&key)
	if errors.Is(err, sql.ErrNoRows) {
		key = make([]byte, 32)
		_, _ = rand.Read(key) // it never fails
		_, err = tx.ExecContext(ctx, `INSERT INTO requester_keys (tenant, requester, key) VALUES ($1, $2, $3)`, e.Tenant, e.Requester, key)
	}
	return key, err
}
