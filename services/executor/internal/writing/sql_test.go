package writing_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/rulebook"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/writing"
)

// A target is one tenant's back ends, with the tests' own connection to its database.
type target struct {
	tool.Backends
	db *sql.DB
}

const vouchersSchema = `
CREATE TABLE accounts (id TEXT PRIMARY KEY, credit INTEGER NOT NULL CHECK (credit >= 0));
CREATE TABLE vouchers (account TEXT REFERENCES accounts DEFERRABLE INITIALLY DEFERRED);
INSERT INTO accounts VALUES ('a', 100)`

const issueVoucher = `UPDATE accounts SET credit = credit - 1; INSERT INTO vouchers VALUES ('a')`

func sqliteTarget(t *testing.T) target {
	path := filepath.Join(t.TempDir(), "books.db")
	on := target{tool.Backends{Databases: map[string]tool.Database{"books": {SQLite: path, Dedicated: true}}}, sqldb.OpenSQLite(path, sqldb.Create)}
	t.Cleanup(func() { _ = on.db.Close() })
	on.exec(t, vouchersSchema)
	return on
}

func (on target) exec(t *testing.T, statements string) {
	t.Helper()
	if _, err := on.db.Exec(statements); err != nil {
		t.Fatal(err)
	}
}

func (on target) hasVouchers(t *testing.T, want int) {
	t.Helper()
	var vouchers, spent int
	if err := on.db.QueryRow(`SELECT (SELECT count(*) FROM vouchers), 100 - credit FROM accounts WHERE id = 'a'`).Scan(&vouchers, &spent); err != nil || vouchers != want || spent != want {
		t.Errorf("%d vouchers and %d spent, want %d; error %v", vouchers, spent, want, err)
	}
}

func (on target) writer(t *testing.T) *writing.Writer {
	t.Helper()
	w, err := writing.Open(&compiled.Folder{Settings: &settings.Settings{}, Tenants: map[string]*compiled.Tenant{"acme": {Rulebook: rulebook.Rulebook{Name: "acme"}, Backends: on.Backends}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func (on target) call(t *testing.T, ticket, body string) tool.Call {
	t.Helper()
	var problems yamlfile.Problems
	declared := tool.Compile(problems.Parse("tool.yaml", "name: issue\nrisk: medium\nscope: tenant\n"+body)[0], on.Backends)
	if declared == nil {
		t.Fatal(problems)
	}
	return tool.Call{Subject: tool.Subject{Tenant: "acme", Ticket: ticket}, Step: "issue", Tool: declared}
}

func (on target) sqlCall(t *testing.T, ticket, statements string) tool.Call {
	t.Helper()
	return on.call(t, ticket, fmt.Sprintf("sql: %q\nsimulate: SELECT 1\ntimeout: 1m", statements))
}

// mayRetry reports whether an attempt changed nothing, and another might work.
func mayRetry(err error) bool {
	_, notApplied := errors.AsType[*backend.NotApplied](err)
	_, final := outcome.AsStop(err)
	return notApplied && !final
}

func TestSQLWritesOnSQLite(t *testing.T) { testSQLWrites(t, sqliteTarget) }

func testSQLWrites(t *testing.T, newTarget func(*testing.T) target) {
	t.Run("replicas that race for one step make it once", func(t *testing.T) {
		on := newTarget(t)
		var replicas sync.WaitGroup
		for range 6 {
			w, call := on.writer(t), on.sqlCall(t, "T-1", issueVoucher)
			replicas.Go(func() {
				result, err := w.Write(t.Context(), call)
				for tries := 0; mayRetry(err) && tries < 5; tries++ {
					result, err = w.Write(t.Context(), call)
				}
				if err != nil || result.Failure != "" {
					t.Errorf("got %v, %v", result, err)
				}
			})
		}
		replicas.Wait()
		on.hasVouchers(t, 1)
	})

	for name, statement := range map[string]string{
		"no row":       `DELETE FROM accounts WHERE id = 'b'`,
		"a constraint": `INSERT INTO accounts SELECT 'c', count(*) - 2 FROM accounts`,
	} {
		t.Run(name+" undoes the write, and a slow replica can't make it later", func(t *testing.T) {
			on := newTarget(t)
			w, call := on.writer(t), on.sqlCall(t, "T-1", issueVoucher+";"+statement)
			for _, change := range []string{`SELECT 1`, `INSERT INTO accounts VALUES ('b', 0)`} {
				on.exec(t, change)
				if result, err := w.Write(t.Context(), call); result.GetFailure() == "" {
					t.Errorf("after %s: got %v, %v, want a failure", change, result, err)
				}
			}
			on.hasVouchers(t, 0)
		})
	}

	t.Run("a constraint that is checked at the commit fails that write and no other", func(t *testing.T) {
		on := newTarget(t)
		w := on.writer(t)
		_, err := w.Write(t.Context(), on.sqlCall(t, "T-1", `INSERT INTO vouchers VALUES ('nobody')`))
		if _, notApplied := errors.AsType[*backend.NotApplied](err); !notApplied || mayRetry(err) || !strings.Contains(strings.ToLower(err.Error()), "foreign key") {
			t.Errorf("got %v, want a refusal", err)
		}
		mustWrite(t, w, on.sqlCall(t, "T-2", issueVoucher))
		on.hasVouchers(t, 1)
	})
}

func mustWrite(t *testing.T, w *writing.Writer, call tool.Call) *pb.WriteResult {
	t.Helper()
	result, err := w.Write(t.Context(), call)
	if err != nil || result.Failure != "" {
		t.Fatalf("got %v, %v", result, err)
	}
	return result
}
