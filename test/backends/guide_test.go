//go:build postgres

package backends

import (
	"net/url"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
	"github.com/interlock/interlock/test/harness"
)

func TestTheGuideOnPostgres(t *testing.T) {
	t.Parallel()
	const guide = "../../docs/guide.md"
	sql, files, commands := harness.Blocks(t, guide, "sql"), harness.Blocks(t, guide, "yaml"), harness.Blocks(t, guide, "sh")
	db, s := postgrestest.New(t), harness.NewShop(t)
	db.Run(t, `CREATE TABLE customers (id int, email text); CREATE TABLE orders (id int, customer_id int, status text);
		INSERT INTO customers VALUES (1, 'Ana@example.com'), (2, 'bob@example.com'); INSERT INTO orders VALUES (1001, 1, 'new'), (2001, 2, 'new')`)
	follow := func(statements, variable string, login *url.Userinfo, files []string) {
		db.Run(t, statements)
		address, err := url.Parse(db.URL)
		harness.Check(t, err)
		address.User = login
		s.Env = append(s.Env, variable+"="+address.String())
		for _, text := range files {
			name, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
			s.Write(t, name, text)
		}
	}

	follow(sql[0], "STORE_READ_URL", url.UserPassword("interlock_read", "change me"), files[:5])
	harness.Contains(t, s.Script(t, commands[0]+commands[1]), "store: ok, shadow", `status="new"`, "simulated", "Order 1001 is new.")

	follow(sql[1], "STORE_WRITE_URL", url.UserPassword("interlock_write", "change me too"), files[5:])
	s.Edit(t, "tenants/store/tenant.yaml", "read: env:STORE_READ_URL", "read: env:STORE_READ_URL, write: env:STORE_WRITE_URL")
	s.Append(t, "tenants/store/tenant.yaml", "mode: live\n")
	s.Edit(t, "interlock.yaml", "acme: operator, loja: operator", "store: operator")
	cancel := strings.NewReplacer(`"id":"1"`, `"id":"2"`, "Where is order 1001?", "Please cancel order 1001").Replace(commands[1])
	harness.Contains(t, s.Script(t, cancel+"interlock approvals approve $(interlock approvals list | awk 'NR == 1 { print $1 }')"),
		"awaiting_approval", "We have cancelled order 1001.")
	var cancelled string
	harness.Check(t, db.QueryRow(`SELECT string_agg(id::text, ' ') FROM orders WHERE status = 'cancelled'`).Scan(&cancelled))
	equal(t, "the cancelled orders", cancelled, "1001")
}
