//go:build postgres

package chaos

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
	"github.com/interlock/interlock/test/harness"
)

const tenant = "store"

// newFolder returns a folder whose one tenant is in testdata.
func newFolder(t *testing.T, from string) *harness.Shop {
	shop := harness.NewShop(t)
	harness.Check(t, os.RemoveAll(shop.Path("tenants")))
	harness.Check(t, os.CopyFS(shop.Path("tenants/"+tenant), os.DirFS(from)))
	shop.Edit(t, "interlock.yaml", "acme: operator, loja: operator", tenant+": operator")
	shop.Run(t, "keys")
	return shop
}

// A database is a PostgreSQL server that holds both the ledger and the tenant's records.
type database struct {
	*daemon
	door *proxy
	// records is a superuser's pool, which goes around the door.
	records *sql.DB
}

// Nothing in effects is unique, and no tool reads it, so a write that is repeated shows as two rows.
const schema = `
CREATE TABLE customers AS SELECT 'c' || n AS id, 'c' || n || '@example.com' AS email, 'o' || n AS order_id FROM generate_series(0, %d) n;
CREATE INDEX ON customers (id);
CREATE INDEX ON customers (email);
ANALYZE customers;
CREATE TABLE effects (tool TEXT NOT NULL, order_id TEXT NOT NULL, effect_key TEXT NOT NULL);
CREATE ROLE reader LOGIN;
CREATE ROLE writer LOGIN;
CREATE ROLE ledger LOGIN;
REVOKE CREATE ON SCHEMA public FROM PUBLIC;
GRANT SELECT ON customers TO reader, writer;
GRANT INSERT, SELECT ON effects TO writer;
GRANT CREATE ON SCHEMA public TO writer`

func newDatabase(t *testing.T, shop *harness.Shop, customers int) *database {
	pg := postgrestest.Install(t)
	if out, err := pg.Command("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	db := &database{daemon: newDaemon(t, "postgres", syscall.SIGQUIT, func() *exec.Cmd {
		return pg.Command("postgres", "-D", "data", "-h", "", "-k", pg.Dir, "-F", "-c", "dynamic_shared_memory_type=mmap")
	})}
	db.door = newProxy(t, func() (net.Conn, error) { return net.Dial("unix", filepath.Join(pg.Dir, ".s.PGSQL.5432")) })
	var err error
	db.records, err = sql.Open("pgx", "user=postgres dbname=postgres port=5432 host="+pg.Dir)
	harness.Check(t, err)
	t.Cleanup(func() { _ = db.records.Close() })
	db.records.SetMaxIdleConns(0) // a restart would break them
	harness.Await(t, "PostgreSQL", db.answers)
	for _, statements := range []string{fmt.Sprintf(schema, customers), "CREATE DATABASE ledger OWNER ledger"} {
		_, err = db.records.Exec(statements)
		harness.Check(t, err)
	}
	for role, name := range map[string]string{"reader": "postgres", "writer": "postgres", "ledger": "ledger"} {
		shop.Write(t, "secrets/"+role, fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", role, db.door.address, name))
	}
	shop.Append(t, "interlock.yaml", "ledger: { postgres: file:secrets/ledger }\n")
	return db
}

func (db *database) answers() bool { return db.records.PingContext(context.Background()) == nil }

// A row is one write that happened.
type row struct{ tool, order, key string }

func (db *database) effects(t *testing.T) (all []row) {
	rows, err := db.records.Query(`SELECT tool, order_id, effect_key FROM effects`)
	harness.Check(t, err)
	defer rows.Close()
	for rows.Next() {
		var r row
		harness.Check(t, rows.Scan(&r.tool, &r.order, &r.key))
		all = append(all, r)
	}
	harness.Check(t, rows.Err())
	return all
}
