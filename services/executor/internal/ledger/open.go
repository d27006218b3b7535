package ledger

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/interlock/interlock/internal/base/sqldb"
)

//go:embed migrations
var embedded embed.FS

// One set of migrations serves both databases.
var migrations, _ = fs.Sub(embedded, "migrations")

// Open opens the ledger in a SQLite file, which it creates if need be.
func Open(ctx context.Context, path string) (*Ledger, error) {
	if _, err := os.Stat(path + movedSuffix); err == nil {
		return nil, fmt.Errorf("the ledger has moved to PostgreSQL, and an empty one would forget what was done; "+
			"set ledger.postgres again, or delete %s to start afresh", path+movedSuffix)
	}
	db, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	return &Ledger{db: db, path: path, commits: groupCommits(db)}, err
}

// OpenPostgres opens a ledger that executors on many machines can share.
// If there is a SQLite ledger at formerPath, it takes that over.
func OpenPostgres(ctx context.Context, url, formerPath string) (*Ledger, error) {
	db, err := sqldb.OpenPostgres(url)
	if err != nil {
		return nil, fmt.Errorf("the ledger: %w", err)
	}
	l := &Ledger{db: db, postgres: true}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 60)) // replicas start together
	if err == nil {
		err = sqldb.Migrate(ctx, goose.DialectPostgres, db, migrations, goose.WithSessionLocker(locker), goose.WithTableName("interlock_ledger_format"))
	}
	if err == nil {
		err = l.takeOver(ctx, formerPath)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the ledger: %w", err), db.Close())
	}
	return l, nil
}

// Close closes the ledger.
func (l *Ledger) Close() error { return l.db.Close() }

const movedSuffix = ".moved"

// takeOver copies a SQLite ledger and sets the file aside. After a crash part-way, it is safe to repeat.
func (l *Ledger) takeOver(ctx context.Context, path string) error {
	moving := flock.New(path + ".moving")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err := moving.Lock(); err != nil {
		return err
	}
	defer moving.Close()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) { // another replica was first
		return nil
	}
	former, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	if err != nil {
		return err
	}
	// Leaving WAL mode fails while anyone else has the file open.
	var mode string
	if err = former.QueryRowContext(ctx, `PRAGMA journal_mode = DELETE`).Scan(&mode); err != nil || mode != "delete" {
		return errors.Join(fmt.Errorf("stop the executors that still use %s, so that it can move to PostgreSQL", path), former.Close())
	}
	if err := errors.Join(copyAll(ctx, former, l.db), former.Close()); err != nil {
		return fmt.Errorf("moving %s: %w", path, err)
	}
	return os.Rename(path, path+movedSuffix)
}
