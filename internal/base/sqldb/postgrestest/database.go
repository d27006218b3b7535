//go:build postgres

// Package postgrestest gives each test its own database on a real PostgreSQL server.
// The server starts when first needed, listens on loopback, and ends with the test binary.
package postgrestest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
)

// A Database is new and empty, and its pool is a superuser's.
type Database struct {
	*sql.DB
	Name string
	// URL is the superuser's too.
	URL string
	// Password is that of every role.
	Password string

	server *server
}

// New fails the test if PostgreSQL is not installed.
func New(t testing.TB) *Database {
	t.Helper()
	s, err := sharedServer()
	if err != nil {
		t.Fatal(err)
	}
	name, first := newName(), s.open(t, "postgres")
	defer first.Close()
	first.Run(t, "CREATE DATABASE "+name)
	d := s.open(t, name)
	d.Run(t, "REVOKE CREATE ON SCHEMA public FROM PUBLIC") // the default since version 15
	return d
}

func newName() string { return "test_" + strings.ToLower(rand.Text()[:12]) }

func (s *server) url(role, database string) string {
	return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", role, s.password, s.address, database)
}

func (s *server) open(t testing.TB, name string) *Database {
	t.Helper()
	d := &Database{Name: name, URL: s.url("postgres", name), Password: s.password, server: s}
	var err error
	if d.DB, err = sql.Open("pgx", d.URL); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// Run runs statements that must succeed.
func (d *Database) Run(t testing.TB, statements string) {
	t.Helper()
	if _, err := d.Exec(statements); err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
}

// Role creates a role and returns its URL. In the statements that give it rights, $role and $database are their names.
func (d *Database) Role(t testing.TB, rights string) string {
	t.Helper()
	role := newName()
	names := strings.NewReplacer("$role", role, "$database", d.Name)
	d.Run(t, names.Replace("CREATE ROLE $role LOGIN PASSWORD '"+d.Password+"'; "+rights))
	return d.server.url(role, d.Name)
}
