package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

// A SQLiteMode is a set of options for every connection to a file.
type SQLiteMode string

// writeOptions make a transaction take the write lock when it begins. One that took the lock only at its first write
// would fail at once, without waiting, if another had written meanwhile.
const writeOptions = "&_synchronous=FULL&_foreign_keys=1&_txlock=immediate"

// The modes. Only Create makes a missing file.
const (
	ReadOnly  SQLiteMode = "mode=ro"
	ReadWrite SQLiteMode = "mode=rw" + writeOptions
	Create    SQLiteMode = "mode=rwc" + writeOptions
)

// OpenSQLite returns a pool for the file at an absolute path. It touches the file only when first used.
func OpenSQLite(path string, mode SQLiteMode) *sql.DB {
	// Without the file: scheme, the driver silently drops the mode.
	name := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: string(mode) + "&_busy_timeout=5000"}
	db := sql.OpenDB(connector(name.String()))
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	if mode != ReadOnly {
		db.SetMaxOpenConns(1) // SQLite has one writer, and Go's queue is fairer than its busy wait
	}
	return db
}

// OpenSQLiteStore opens one of Interlock's own files, and creates it or migrates it to the present format.
func OpenSQLiteStore(ctx context.Context, path string, migrations fs.FS) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("creating the database's folder: %w", err)
	}
	lock := flock.New(path + ".migrating") // replicas may start together, and only one may migrate
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("locking the database to migrate it: %w", err)
	}
	defer lock.Close()
	// With secure_delete, erased personal data doesn't stay in the file's free pages.
	db := OpenSQLite(path, Create+"&_journal_mode=WAL&_pragma=secure_delete(1)")
	if err := Migrate(ctx, goose.DialectSQLite3, db, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// SnapshotSQLite copies a database as of one moment to a new file, without blocking writers.
func SnapshotSQLite(ctx context.Context, from, to string) error {
	db := OpenSQLite(from, ReadOnly)
	defer db.Close()
	if _, err := db.ExecContext(ctx, `VACUUM INTO $1`, to); err != nil {
		return fmt.Errorf("copying %s: %w", from, err)
	}
	return nil
}

// EmptyWAL empties a store's write-ahead log, which still holds rows as they were before a change.
// If a long read is in the way, later writes overwrite those rows instead.
func EmptyWAL(ctx context.Context, db *sql.DB) error {
	if _, err := db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`); err != nil {
		return fmt.Errorf("emptying the write-ahead log: %w", err)
	}
	return nil
}

func refusedBySQLite(err error) bool {
	refusals := []int{lib.SQLITE_ERROR, lib.SQLITE_CONSTRAINT, lib.SQLITE_MISMATCH, lib.SQLITE_TOOBIG}
	const primaryCode = 0xff // the higher bits only add detail
	sqliteErr, ok := errors.AsType[*driver.Error](err)
	return ok && slices.Contains(refusals, sqliteErr.Code()&primaryCode)
}
