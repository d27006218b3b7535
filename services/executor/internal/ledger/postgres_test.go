//go:build postgres

package ledger_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// inPostgres has defaults that the ledger must not depend on.
func inPostgres(t *testing.T, formerPath string) opener {
	url := postgrestest.New(t).Role(t, `GRANT CREATE ON SCHEMA public TO $role;
		ALTER ROLE $role SET default_transaction_isolation = 'repeatable read'; ALTER ROLE $role SET synchronous_commit = off`)
	return func(ctx context.Context) (*ledger.Ledger, error) { return ledger.OpenPostgres(ctx, url, formerPath) }
}

func TestContractOnPostgres(t *testing.T) {
	testContract(t, func(t *testing.T) opener { return inPostgres(t, filepath.Join(t.TempDir(), "absent.db")) })
}

func TestPostgresTakesOverASQLiteLedger(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	former, shared := open(t, inFile(path)), inPostgres(t, path)
	_, approval := former.park("waiting")
	inDoubt := former.frozenJob("1")
	former.wantBegin(true, inDoubt, 0)
	former.wantAbort(outcome.UnknownResult, inDoubt)
	running := former.frozenJob("2")
	former.wantBegin(true, running, 0)

	wantRefusal := func(at opener, advice string) {
		t.Helper()
		if _, err := at(t.Context()); err == nil || !strings.Contains(err.Error(), advice) {
			t.Fatalf("got %v, want %q", err, advice)
		}
	}
	wantRefusal(shared, "stop the executors")
	former.must(nil, former.Close())
	replicasCanStartTogether(t, shared)
	wantRefusal(inFile(path), "has moved to PostgreSQL")

	l := open(t, shared)
	l.wantDecide(nil, approval)
	// As if the first take-over had crashed before it set the file aside.
	l.must(nil, os.Rename(path+".moved", path))
	l = open(t, shared)
	l.wantQueues("acme", 1, 1) // it can still be taken back
	l.wantUnsettled(1, "acme")
	l.wantBegin(false, running, 0)
	l.wantFreeze("already_done", l.add("acme", "3"), once("1"))
	l.wantFreeze("needs_approval", l.add("acme", "4"), spend("2", 1, tool.High))
}
