//go:build postgres

package backends

import (
	"fmt"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
	"github.com/interlock/interlock/test/harness"
)

const mayRead = "GRANT SELECT ON customers, charges TO $role;"

// postgresWith gives the read role some rights. The write role has the least that it needs.
func (s *shop) postgresWith(t *testing.T, name, readRights string) *tenant {
	db := postgrestest.New(t)
	db.Run(t, booksSchema)
	s.Write(t, "secrets/"+name+".read", db.Role(t, readRights))
	s.Write(t, "secrets/"+name+".write", db.Role(t, mayRead+
		"GRANT UPDATE ON charges TO $role; GRANT INSERT ON refunds TO $role; GRANT CREATE ON SCHEMA public TO $role"))
	s.private = append(s.private, db.Password)
	backend := fmt.Sprintf("databases: { books: { postgres: { read: file:secrets/%s.read, write: file:secrets/%[1]s.write }, dedicated: true } }", name)
	tn := s.add(t, name, books{db.DB}, backend, "testdata/sql.yaml")
	tn.repeatable = true
	return tn
}

func (s *shop) postgres(t *testing.T, name string) *tenant { return s.postgresWith(t, name, mayRead) }

func (s *shop) moveLedgerToPostgres(t *testing.T) *shop {
	db := postgrestest.New(t)
	s.Write(t, "secrets/ledger", db.Role(t, "GRANT CREATE ON SCHEMA public TO $role"))
	s.Append(t, "interlock.yaml", "ledger: { postgres: file:secrets/ledger }\n")
	s.private = append(s.private, db.Password)
	return s
}

func TestPostgresContract(t *testing.T) {
	t.Parallel()
	testContract(t, newShop(t).moveLedgerToPostgres(t), map[string]kind{"postgres": (*shop).postgres})
}

func TestPostgresEffectsHappenOnceThroughCrashes(t *testing.T) {
	t.Parallel()
	testCrashes(t, newShop(t).moveLedgerToPostgres(t), map[string]kind{"postgres": (*shop).postgres, "keyless": (*shop).httpWithoutKey})
}

func TestPostgresReadRoleThatCanWriteStopsTheServices(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	ana := s.postgresWith(t, "store", mayRead+"GRANT INSERT ON refunds TO $role").newCustomer(t)
	s.Run(t, "keys")
	s.ExternalBus(t)
	for _, args := range [][]string{{"serve", "sandbox"}, {"serve", "executor"}, {"check"}, ana.tries("recent_charges")} {
		s.Refuses(t, args, "no right but SELECT", "can write to refunds")
	}
}

func TestPostgresCheckCompilesEachStatement(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	tn := s.postgres(t, "store")
	s.Edit(t, tn.toolFile, "AND NOT disputed", "AND NOT contested")
	s.Refuses(t, []string{"check"}, tn.toolFile+":", `column "contested" does not exist`)
}

func TestPostgresTools(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	ana := s.postgres(t, "store").newCustomer(t)
	ana.books.exec(t, `CREATE FUNCTION forget(text) RETURNS text SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM charges WHERE customer = $1 RETURNING id'`)
	s.Write(t, "tenants/store/tools/more.yaml", `
name: sneaky
risk: low
scope: customer
returns: { one: { id: string } }
sql: SELECT forget(:customer) AS id
---
name: types
risk: low
scope: tenant
params: { id: string, n: int, flag: bool, price: money, day: date, at: timestamp, note: optional string, ids: list of string }
returns: { one: { id: string, n: int, flag: bool, price: money, day: date, at: timestamp, note: optional string, listed: bool, ids: list of string } }
sql: |
  SELECT :id::uuid AS id, :n::bigint AS n, :flag::boolean AS flag, :price::numeric(12, 4) AS price, :price_currency::char(3) AS currency,
    :day::date AS day, :at::timestamptz AS at, :note::text AS note, 'USD' = ANY (ARRAY['EUR', :price_currency]) AS listed,
    (SELECT jsonb_agg(item) FROM jsonb_array_elements_text(:ids) item) AS ids
`)
	s.Refuses(t, ana.tries("sneaky"), "read-only transaction")

	row := object{"id": "0193e5a0-7b1c-7def-8a55-3f2c1d9e4b60", "n": "9007199254740993", "flag": true, "price": "USD 49.90", "day": "2026-02-28", "at": "2026-02-28T23:30:00.5Z"}
	args := ana.tries("types", `ids=["a","b"]`)
	for name, v := range row {
		args = append(args, fmt.Sprint(name, "=", v))
	}
	row["listed"], row["ids"] = true, []string{"a", "b"}
	s.tried(t, args, trial{Risk: "low", Rows: []object{row}})
	harness.Contains(t, s.Run(t, ana.tries("all_charges")...).Stdout, ana.first, ana.second)
}
