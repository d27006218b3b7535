package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/interlock/interlock/internal/base/limit"
)

// ErrCanWrite is the error of every connection to a role that should only read.
var ErrCanWrite = errors.New("the read URL must be for a role with no right but SELECT")

// OpenPostgres returns a pool. It connects only when first used.
func OpenPostgres(url string) (*sql.DB, error) { return openPostgres(url) }

// OpenPostgresReadOnly returns a pool that checks the role's rights on each new connection.
// A read-only transaction alone is no sandbox, since SQL can switch it off.
func OpenPostgresReadOnly(url string) (*sql.DB, error) {
	return openPostgres(url, stdlib.OptionAfterConnect(refuseWriter))
}

func openPostgres(url string, options ...stdlib.OptionOpenDB) (*sql.DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil { // pgx's message may quote the password
		return nil, errors.New("the secret is not a connection URL such as postgres://user:password@host/database")
	}
	// A cached statement fails once after its table is altered, and that would read as a refusal.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	// The pool also connects in the background, where no call's deadline applies.
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, limit.ToolTimeout)
	db := stdlib.OpenDB(*config, options...)
	db.SetMaxOpenConns(limit.Connections)
	db.SetMaxIdleConns(limit.Connections)
	db.SetConnMaxLifetime(10 * time.Minute) // so that a later GRANT is noticed
	return db, nil
}

// rightToWrite finds one way to write, for the role or for any that it can become.
const rightToWrite = `
SELECT r.rolname || ' ' || what FROM pg_roles r, LATERAL (
	SELECT 'is a superuser' WHERE r.rolsuper
	UNION ALL SELECT 'can create roles' WHERE r.rolcreaterole
	UNION ALL SELECT 'can create databases' WHERE r.rolcreatedb
	UNION ALL SELECT 'can write to the server' WHERE r.rolname IN ('pg_write_server_files', 'pg_execute_server_program')
	UNION ALL SELECT 'can write to ' || c.oid::regclass FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname !~ '^(pg_|information_schema$)' AND CASE
			WHEN c.relkind = 'S' THEN has_sequence_privilege(r.oid, c.oid, 'USAGE, UPDATE')
			WHEN c.relkind IN ('r', 'p', 'v', 'm', 'f') THEN c.relowner = r.oid
				OR has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE, TRIGGER') OR has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE')
		END
	UNION ALL SELECT 'can create tables in the schema ' || nspname FROM pg_namespace
		WHERE nspname !~ '^pg_' AND has_schema_privilege(r.oid, oid, 'CREATE')
	UNION ALL SELECT 'can create schemas' WHERE has_database_privilege(r.oid, current_database(), 'CREATE')
) AS rights (what)
WHERE pg_has_role(session_user, r.oid, 'MEMBER')
ORDER BY r.rolname <> session_user LIMIT 1`

func refuseWriter(ctx context.Context, conn *pgx.Conn) error {
	var right string
	err := conn.QueryRow(ctx, rightToWrite).Scan(&right)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err == nil {
		err = fmt.Errorf("%w, but %s", ErrCanWrite, right)
	}
	return errors.Join(err, conn.Close(ctx))
}

func refusedByPostgres(err error) bool {
	// A trigger may raise any code, so it is the passing troubles that are listed:
	// connection, rollback, resources, object in use, cancellation, system, old snapshot and internal.
	passing := []string{"08", "40", "53", "55", "57", "58", "72", "XX"}
	const idleTooLong = "25P03"
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting {
		return false
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && len(e.Code) == 5 && !slices.Contains(passing, e.Code[:2]) && e.Code != idleTooLong
}
