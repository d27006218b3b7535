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

// A Database hides the differences between SQLite and PostgreSQL from the code that runs tools.
type Database struct {
	*sql.DB
	IsPostgres bool
	access     Access
}

// openDatabase returns nil for a database that has no credentials for the access.
func openDatabase(o Options, declared tool.Database, access Access) (*Database, error) {
	if declared.Postgres == nil {
		mode := sqldb.ReadOnly
		if access == Write {
			mode = sqldb.ReadWrite
		}
		return &Database{DB: sqldb.OpenSQLite(o.SQLitePath(declared), mode), access: access}, nil
	}
	url, err := access.resolve(o, *declared.Postgres)
	if err != nil || url == "" {
		return nil, err
	}
	open := sqldb.OpenPostgresReadOnly
	if access == Write {
		open = sqldb.OpenPostgres
	}
	db, err := open(url)
	if err != nil {
		return nil, err
	}
	return &Database{DB: db, IsPostgres: true, access: access}, nil
}

// Begin starts a call's transaction, which the database itself ends if a statement, or this process, stalls.
// It checks the halt last, since getting a connection can take a while.
func (db *Database) Begin(ctx context.Context, call tool.Call) (*sql.Tx, error) {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: db.access == Read})
	if err != nil {
		return nil, err
	}
	timeoutErr := db.setTimeouts(ctx, tx, call.Tool)
	if err := cmp.Or(timeoutErr, call.MayStart()); err != nil {
		_ = tx.Rollback() // nothing has been done
		return nil, err
	}
	return tx, nil
}

// setTimeouts has PostgreSQL enforce the tool's timeout on one transaction. SQLite has no such setting.
func (db *Database) setTimeouts(ctx context.Context, tx *sql.Tx, t *tool.Tool) error {
	if !db.IsPostgres {
		return nil
	}
	const query = `SELECT set_config('statement_timeout', $1, true), set_config('idle_in_transaction_session_timeout', $1, true)`
	milliseconds := max(1, t.Timeout.Milliseconds()) // 0 would mean no timeout
	_, err := tx.ExecContext(ctx, query, strconv.FormatInt(milliseconds, 10))
	return err
}

// Acquire returns a connection for a call's one query, and a function to release it.
// Nothing that the query does will last.
func (db *Database) Acquire(ctx context.Context, call tool.Call) (_ sqldb.Querier, release func() error, _ error) {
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
func (db *Database) Args(call tool.Call, statement sqltext.Statement) []any {
	args := call.Bind(statement)
	for i, arg := range args {
		if db.IsPostgres && arg != nil {
			args[i] = fmt.Sprint(arg)
		}
	}
	return args
}

// Explain has the database compile a statement without running it.
func (db *Database) Explain(ctx context.Context, statement sqltext.Statement) error {
	if !db.IsPostgres {
		_, err := sqldb.Query(ctx, db, "EXPLAIN "+statement.Text, make([]any, len(statement.Params)))
		return err
	}
	prepared, err := db.PrepareContext(ctx, statement.Text) // unlike EXPLAIN, this needs no right to write
	if err != nil {
		return err
	}
	defer prepared.Close()
	return nil
}
