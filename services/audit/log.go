package audit

import (
	"context"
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

	// appending guards heads, and lets one transaction append at a time.
	appending sync.Mutex
	heads     heads
}

// Open opens the log in an operator's folder as its one writer, and creates it if need be.
func Open(ctx context.Context, dir string, signer *seal.Signer, keys *seal.Keyring) (*Log, error) {
	path := logPath(dir)
	files, _ := fs.Sub(migrations, "migrations") // the path is valid
	writer, err := sqldb.OpenSQLiteStore(ctx, path, files)
	if err != nil {
		return nil, fmt.Errorf("opening the audit log: %w", err)
	}
	l := &Log{
		dir:    dir,
		writer: writer,
		reader: sqldb.OpenSQLite(path, sqldb.ReadOnly),
		lock:   flock.New(path + ".writer"),
		signer: signer,
	}
	if err := l.becomeWriter(ctx, keys); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Log) becomeWriter(ctx context.Context, keys *seal.Keyring) error {
	if locked, _ := l.lock.TryLock(); !locked {
		return errors.New("another audit service is writing this log, and a log has one writer")
	}
	signed, err := furthestHeads(ctx, l.writer, l.dir, keys)
	if err != nil {
		return err
	}
	l.heads = signed
	return l.Append(ctx, nil) // anchors what a crash left unanchored
}

// Close releases the log.
func (l *Log) Close() error { return errors.Join(l.reader.Close(), l.writer.Close(), l.lock.Close()) }

// Append adds the entries whose ids are new. When it returns nil, they are durable and anchored.
func (l *Log) Append(ctx context.Context, entries []*pb.AuditEntry) error {
	return l.appendWith(ctx, func(*sql.Tx) ([]*pb.AuditEntry, error) { return entries, nil })
}

// appendWith commits a change to the database together with the entries that it returns.
func (l *Log) appendWith(ctx context.Context, change func(*sql.Tx) ([]*pb.AuditEntry, error)) error {
	l.appending.Lock()
	defer l.appending.Unlock()
	next := maps.Clone(l.heads) // l.heads must stay as it is if the transaction fails
	var sealed []byte
	err := sqldb.Transact(ctx, l.writer, func(tx *sql.Tx) error {
		entries, err := change(tx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := appendEntry(ctx, tx, next, entry); err != nil {
				return err
			}
		}
		sealed, err = storeHeads(ctx, tx, l.signer, next)
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", logPath(l.dir), err)
	}
	l.heads = next
	return writeAnchor(l.dir, sealed)
}

// appendEntry adds an entry to its tenant's chain and moves that chain's head on, unless the chain has an event with its id.
func appendEntry(ctx context.Context, tx *sql.Tx, chains heads, entry *pb.AuditEntry) (err error) {
	e := entry.Event
	var key []byte
	if hasPersonal(e) {
		key, err = requesterKey(ctx, tx, e)
		if err != nil {
			return err
		}
	}
	previous := chains[e.Tenant]
	r, err := newRow(entry, previous.GetSeq()+1, key)
	if err != nil {
		return err
	}
	head := nextHead(previous, r.text)

	const insert = `INSERT INTO events (tenant, seq, record, hash, requester, customer, personal) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (tenant, event_id) DO NOTHING`
	result, err := tx.ExecContext(ctx, insert, r.tenant, r.seq, r.text, hex.EncodeToString(head.Hash), r.requester, r.customer, r.personal)
	if err != nil {
		return fmt.Errorf("inserting an event: %w", err)
	}
	// SQLite's driver never fails to give the number of rows or the last id.
	if added, _ := result.RowsAffected(); added == 0 {
		return nil
	}
	rowID, _ := result.LastInsertId()
	chains[e.Tenant] = head
	return updateTicketStatus(ctx, tx, rowID, e)
}
