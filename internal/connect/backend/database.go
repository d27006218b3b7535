package backend

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strconv"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/rules/sqltext"
	"github.com/interlock/interlock/internal/rules/tool"
)

// A Database hides the differences between SQLite and PostgreSQL from those who run tools.
type Database struct {
	*sql.DB
	IsPostgres bool
	access     Access
}

// openDatabase returns nil for a database that has no credentials for the access.
func openDatabase(o Options, declared tool.Database, access Access) (*Database, error) {
	if declared.Postgres == nil {
		mode := map[Access]sqldb.SQLiteMode{Read: sqldb.ReadOnly, Write: sqldb.ReadWrite}[access]
		return &Database{sqldb.OpenSQLite(o.SQLitePath(declared), mode), false, access}, nil
	}
	url, err := access.resolve(o, *declared.Postgres)
	if url == "" {
		return nil, err
	}
	open := map[Access]func(string) (*sql.DB, error){Read: sqldb.OpenPostgresReadOnly, Write: sqldb.OpenPostgres}[access]
	db, err := open(url)
	return &Database{db, true, access}, err
}

// Begin starts a call's transaction, which the database itself ends if a statement, or this process, stalls.
func (db *Database) Begin(ctx context.Context, call tool.Call) (*sql.Tx, error) {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: db.access == Read})
	if err != nil {
		return nil, err
	}
	if db.IsPostgres {
		const bound = `SELECT set_config('statement_timeout', $1, true), set_config('idle_in_transaction_session_timeout', $1, true)`
		_, err = tx.ExecContext(ctx, bound, strconv.FormatInt(max(1, call.Tool.Timeout.Milliseconds()), 10))
	}
	if err := cmp.Or(err, call.MayStart()); err != nil {
		_ = tx.Rollback() // nothing has been done
		return nil, err
	}
	return tx, nil
}

// Borrow returns where to run a call's one query, and how to release it. Nothing that the query does will last.
func (db *Database) Borrow(ctx context.Context, call tool.Call) (_ tool.Querier, release func() error, _ error) {
	if db.IsPostgres || db.access != Read {
		tx, err := db.Begin(ctx, call)
		if err != nil {
			return nil, nil, err
		}
		return tx, tx.Rollback, nil // which also undoes any setting that the query changed
	}
	// A transaction would add only time: the file is open read-only, and SQLite's SELECT changes no setting.
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := call.MayStart(); err != nil {
		_ = conn.Close() // nothing has been done
		return nil, nil, err
	}
	return conn, conn.Close, nil
}

// Args returns a call's values for a statement. PostgreSQL gets text, which it reads as whatever type it expects.
func (db *Database) Args(call tool.Call, s sqltext.Statement) []any {
	args := call.Bind(s)
	for i, arg := range args {
		if db.IsPostgres && arg != nil {
			args[i] = fmt.Sprint(arg)
		}
	}
	return args
}

// Explain has the database compile a statement without running it.
func (db *Database) Explain(ctx context.Context, s sqltext.Statement) error {
	if !db.IsPostgres {
		_, err := tool.Query(ctx, db, "EXPLAIN "+s.Text, make([]any, len(s.Params)))
		return err
	}
	prepared, err := db.PrepareContext(ctx, s.Text) // unlike EXPLAIN, this needs no right to write
	if err != nil {
		return err
	}
	defer prepared.Close()
	return nil
}
