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
// A read-only transaction would not be enough, since SQL can switch that setting off.
func OpenPostgresReadOnly(url string) (*sql.DB, error) {
	return openPostgres(url, stdlib.OptionAfterConnect(refuseWriter))
}

func openPostgres(url string, options ...stdlib.OptionOpenDB) (*sql.DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil { // pgx's message may quote the password
		return nil, errors.New("the secret is not a connection URL such as postgres://user:password@host/database")
	}
	// A cached statement fails once after its table is altered, and Refused would take that failure for a lasting one.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	// The pool also connects in the background, where no call's deadline applies.
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, limit.ToolTimeout)
	db := stdlib.OpenDB(*config, options...)
	db.SetMaxOpenConns(limit.PostgresConnections)
	db.SetMaxIdleConns(limit.PostgresConnections)
	db.SetConnMaxLifetime(10 * time.Minute) // a new connection checks the role's rights again, and so notices a later GRANT
	return db, nil
}

// rightToWrite describes one way in which the role, or any role that it can become, could write. It has no row if there is none.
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

// refuseWriter closes a new connection unless its role is known to have no right to write.
func refuseWriter(ctx context.Context, conn *pgx.Conn) error {
	var right string
	err := conn.QueryRow(ctx, rightToWrite).Scan(&right)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return errors.Join(fmt.Errorf("checking the role's rights: %w", err), conn.Close(ctx))
	}
	return errors.Join(fmt.Errorf("%w, but %s", ErrCanWrite, right), conn.Close(ctx))
}

// transientClasses are the classes of SQLSTATE that a retry may cure. Every other class counts as a refusal,
// because a trigger may raise any code.
var transientClasses = []string{
	"08", // connection
	"40", // transaction rollback
	"53", // insufficient resources
	"55", // object in use
	"57", // cancellation or shutdown
	"58", // system error
	"72", // snapshot too old
	"XX", // internal error
}

func refusedByPostgres(err error) bool {
	const idleInTransactionTimeout = "25P03"
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting {
		return false
	}
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || len(pgErr.Code) != 5 {
		return false
	}
	transient := slices.Contains(transientClasses, pgErr.Code[:2]) || pgErr.Code == idleInTransactionTimeout
	return !transient
}
