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

// movedSuffix is added to the name of a SQLite ledger once PostgreSQL has taken it over.
const movedSuffix = ".moved"

// Open opens the ledger in a SQLite file, which it creates if need be.
func Open(ctx context.Context, path string) (*Ledger, error) {
	if _, err := os.Stat(path + movedSuffix); err == nil {
		return nil, fmt.Errorf("the ledger has moved to PostgreSQL, and an empty one would forget what was done; "+
			"set ledger.postgres again, or delete %s to start afresh", path+movedSuffix)
	}
	db, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	if err != nil {
		return nil, fmt.Errorf("opening the ledger: %w", err)
	}
	return &Ledger{db: db, path: path, commits: groupCommits(db)}, nil
}

// OpenPostgres opens a ledger that executors on many machines can share.
// If there is a SQLite ledger at formerPath, it takes that over.
func OpenPostgres(ctx context.Context, url, formerPath string) (*Ledger, error) {
	db, err := sqldb.OpenPostgres(url)
	if err != nil {
		return nil, fmt.Errorf("opening the ledger: %w", err)
	}
	l := &Ledger{db: db, postgres: true}
	if err := l.preparePostgres(ctx, formerPath); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the ledger: %w", err), db.Close())
	}
	return l, nil
}

// Close closes the ledger.
func (l *Ledger) Close() error { return l.db.Close() }

func (l *Ledger) preparePostgres(ctx context.Context, formerPath string) error {
	// Replicas start together, so each waits for its turn to migrate: 60 tries, a second apart.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 60))
	if err != nil {
		return err
	}
	err = sqldb.Migrate(ctx, goose.DialectPostgres, l.db, migrations,
		goose.WithSessionLocker(locker), goose.WithTableName("interlock_ledger_format"))
	if err != nil {
		return err
	}
	return l.takeOver(ctx, formerPath)
}

// takeOver copies a SQLite ledger, if there is one, and renames its file. After a crash part-way, it is safe to repeat.
func (l *Ledger) takeOver(ctx context.Context, path string) error {
	if isMissing(path) {
		return nil
	}
	moving := flock.New(path + ".moving")
	if err := moving.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", path, err)
	}
	defer moving.Close()
	if isMissing(path) { // another replica was first
		return nil
	}

	former, err := sqldb.OpenSQLiteStore(ctx, path, migrations)
	if err != nil {
		return err
	}
	// Leaving WAL mode fails while anyone else has the file open.
	var mode string
	if err := former.QueryRowContext(ctx, `PRAGMA journal_mode = DELETE`).Scan(&mode); err != nil || mode != "delete" {
		return errors.Join(fmt.Errorf("stop the executors that still use %s, so that it can move to PostgreSQL", path), former.Close())
	}
	if err := errors.Join(copyLedger(ctx, former, l.db), former.Close()); err != nil {
		return fmt.Errorf("moving %s: %w", path, err)
	}
	return os.Rename(path, path+movedSuffix)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
