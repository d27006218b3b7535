package ledger

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/interlock/interlock/internal/postgres"
	"github.com/interlock/interlock/internal/sqlite"
	"github.com/interlock/interlock/internal/sqlstore"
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
	db, err := sqlite.OpenStore(ctx, path, migrations)
	return &Ledger{db: db, commits: groupCommits(db)}, err
}

// OpenPostgres opens a ledger that executors on many machines can share.
// If there is a SQLite ledger at formerPath, it takes that over.
func OpenPostgres(ctx context.Context, url, formerPath string) (*Ledger, error) {
	db, err := postgres.Open(url)
	if err != nil {
		return nil, fmt.Errorf("the ledger: %w", err)
	}
	l := &Ledger{db: db, postgres: true}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 60)) // replicas start together
	if err == nil {
		err = sqlstore.Migrate(ctx, goose.DialectPostgres, db, migrations, goose.WithSessionLocker(locker), goose.WithTableName("interlock_ledger_format"))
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
	former, err := sqlite.OpenStore(ctx, path, migrations)
	if err != nil {
		return err
	}
	// Leaving WAL mode fails while anyone else has the file open.
	var mode string
	if err = former.QueryRowContext(ctx, `PRAGMA journal_mode = DELETE`).Scan(&mode); err != nil || mode != "delete" {
		return errors.Join(fmt.Errorf("stop the executors that still use %s, so that it can move to PostgreSQL", path), former.Close())
	}
	err = sqlstore.Transact(ctx, l.db, func(tx *sql.Tx) error {
		return errors.Join(copyTable(ctx, former, tx, "interlock_jobs"), copyTable(ctx, former, tx, "interlock_once_keys"), copyTable(ctx, former, tx, "interlock_charges"))
	})
	if err := errors.Join(err, former.Close()); err != nil {
		return fmt.Errorf("moving %s: %w", path, err)
	}
	return os.Rename(path, path+movedSuffix)
}

func copyTable(ctx context.Context, from *sql.DB, to *sql.Tx, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, pointers, places := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range columns {
		pointers[i], places[i] = &values[i], fmt.Sprintf("$%d", i+1)
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s) ON CONFLICT DO NOTHING`, table, strings.Join(columns, ", "), strings.Join(places, ", "))
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return err
		}
		if _, err := to.ExecContext(ctx, insert, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}
