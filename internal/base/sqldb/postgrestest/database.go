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

// A Database is new and empty, and its pool connects as the superuser.
type Database struct {
	*sql.DB
	Name string
	// URL connects as the superuser too.
	URL string
	// Password is that of every role.
	Password string

	server *server
}

// New creates a database. It fails the test if PostgreSQL is not installed.
func New(t testing.TB) *Database {
	t.Helper()
	s, err := sharedServer()
	if err != nil {
		t.Fatal(err)
	}
	name := newName()
	maintenance := s.open(t, "postgres")
	defer maintenance.Close()
	maintenance.Run(t, "CREATE DATABASE "+name)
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
	url := s.url("postgres", name)
	db, err := sql.Open("pgx", url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return &Database{DB: db, Name: name, URL: url, Password: s.password, server: s}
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
