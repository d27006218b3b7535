//go:build postgres

package sqldb_test

import (
	"database/sql"
	"errors"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
)

func open(t *testing.T, opener func(string) (*sql.DB, error), url string) *sql.DB {
	t.Helper()
	db, err := opener(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestPostgresRefusesAReadRoleThatCanWrite(t *testing.T) {
	t.Parallel()
	server := postgrestest.New(t)
	server.Run(t, `CREATE TABLE orders (id serial, status text); CREATE VIEW open_orders AS SELECT * FROM orders;
		CREATE SCHEMA other; CREATE TABLE other.notes (text text)`)
	const reads = "GRANT SELECT ON ALL TABLES IN SCHEMA public TO $role; "
	for _, harmless := range []string{"", reads, "GRANT pg_read_all_data TO $role", "GRANT SELECT ON orders_id_seq TO $role"} {
		if err := open(t, sqldb.OpenPostgresReadOnly, server.Role(t, harmless)).Ping(); err != nil {
			t.Errorf("%s: %v", harmless, err)
		}
	}
	for _, c := range []struct{ rights, want string }{
		{"ALTER ROLE $role SUPERUSER", "is a superuser"},
		{"ALTER ROLE $role CREATEROLE", "can create roles"},
		{"ALTER ROLE $role CREATEDB", "can create databases"},
		{"GRANT INSERT ON orders TO $role", "can write to orders"},
		{"GRANT UPDATE (status) ON orders TO $role", "can write to orders"},
		{"GRANT DELETE ON orders TO $role", "can write to orders"},
		{"GRANT TRUNCATE ON orders TO $role", "can write to orders"},
		{"GRANT TRIGGER ON orders TO $role", "can write to orders"},
		{"GRANT UPDATE ON open_orders TO $role", "can write to open_orders"},
		{"GRANT USAGE ON orders_id_seq TO $role", "can write to orders_id_seq"},
		{"GRANT INSERT ON other.notes TO $role", "can write to other.notes"},
		{"CREATE TABLE own (); ALTER TABLE own OWNER TO $role; REVOKE ALL ON own FROM $role", "can write to own"},
		{"GRANT CREATE ON SCHEMA other TO $role", "can create tables in the schema other"},
		{"GRANT CREATE ON DATABASE $database TO $role", "can create schemas"},
		{"GRANT pg_write_all_data TO $role", "can write to"},
		{"GRANT pg_execute_server_program TO $role", "can write to the server"},
		{"ALTER ROLE $role NOINHERIT; CREATE ROLE $role_too ROLE $role; GRANT DELETE ON orders TO $role_too", "_too can write to orders"},
		{"ALTER ROLE $role SET default_transaction_read_only = on; GRANT DELETE ON orders TO $role", "can write to orders"},
		{"GRANT UPDATE ON orders TO PUBLIC", "can write to orders"}, // last, as it affects every role
	} {
		err := open(t, sqldb.OpenPostgresReadOnly, server.Role(t, reads+c.rights)).Ping()
		if !errors.Is(err, sqldb.ErrCanWrite) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.rights, err, c.want)
		}
	}
}

func TestPostgresTellsRefusalsFromPassingTroubles(t *testing.T) {
	t.Parallel()
	server := postgrestest.New(t)
	db := open(t, sqldb.OpenPostgres, server.URL)
	for statement, want := range map[string]bool{
		`SELECT missing`:                                              true,
		`SELECT 'x'::int`:                                             true,
		`DO 'BEGIN RAISE ''no''; END'`:                                true,
		`DO 'BEGIN RAISE SQLSTATE ''U0001''; END'`:                    true,
		`DO 'BEGIN RAISE deadlock_detected; END'`:                     false,
		`DO 'BEGIN RAISE lock_not_available; END'`:                    false,
		`SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)`:    false,
		`SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(60)`: false,
	} {
		if _, err := db.Exec(statement); err == nil || sqldb.Refused(err) != want {
			t.Errorf("%s: got %v, want refused = %t", statement, err, want)
		}
	}
	const wrong = "not-the-password"
	err := open(t, sqldb.OpenPostgres, strings.Replace(server.URL, server.Password, wrong, 1)).Ping()
	if err == nil || sqldb.Refused(err) || strings.Contains(err.Error(), wrong) {
		t.Errorf("with a wrong password: %v", err)
	}
	if _, err := sqldb.OpenPostgres(server.URL + "&connect_timeout=" + wrong); err == nil || strings.Contains(err.Error(), wrong) {
		t.Errorf("with a malformed URL: %v", err)
	}
}

func TestPostgresQueriesOutliveAChangeToTheirTable(t *testing.T) {
	t.Parallel()
	server := postgrestest.New(t)
	db := open(t, sqldb.OpenPostgres, server.URL)
	for _, change := range []string{`CREATE TABLE orders (id int)`, `ALTER TABLE orders ADD note text`} {
		server.Run(t, change)
		if _, err := db.Exec(`SELECT * FROM orders WHERE id = $1`, "1"); err != nil {
			t.Errorf("after %s: %v", change, err)
		}
	}
}
