//go:build postgres

package writing_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/sqldb/postgrestest"
	"github.com/interlock/interlock/internal/rules/tool"
)

func postgresTarget(t *testing.T, rights string) target {
	db, path := postgrestest.New(t), filepath.Join(t.TempDir(), "url")
	db.Run(t, vouchersSchema)
	if _, err := secret.Create(path, []byte(db.Role(t, "GRANT ALL ON accounts, vouchers TO $role;"+rights))); err != nil {
		t.Fatal(err)
	}
	declared := tool.Database{Postgres: &tool.Credentials{Write: secret.Ref("file:" + path)}, Dedicated: true}
	return target{tool.Backends{Databases: map[string]tool.Database{"books": declared}}, db.DB}
}

const mayCreateTables = "GRANT CREATE ON SCHEMA public TO $role"

func TestSQLWritesOnPostgres(t *testing.T) {
	testSQLWrites(t, func(t *testing.T) target { return postgresTarget(t, mayCreateTables) })
}

func TestPostgresNeedsNoRightToCreateTheTableThatTheOperatorMade(t *testing.T) {
	on := postgresTarget(t, "")
	w, call := on.writer(t), on.sqlCall(t, "T-1", issueVoucher)
	if _, err := w.Write(t.Context(), call); !mayRetry(err) {
		t.Errorf("without the table: %v", err)
	}
	on.exec(t, `CREATE TABLE interlock_effects (effect_key TEXT PRIMARY KEY, format INTEGER NOT NULL, call_digest TEXT NOT NULL, result TEXT NOT NULL);
		GRANT SELECT, INSERT ON interlock_effects TO PUBLIC`)
	mustWrite(t, w, call)
	on.hasVouchers(t, 1)
}

func TestPostgresWriteThatTimesOutChangesNothingAndStopsWaiting(t *testing.T) {
	on := postgresTarget(t, mayCreateTables)
	blocker, err := on.db.Begin()
	if err == nil {
		_, err = blocker.Exec(`LOCK vouchers`)
	}
	if err != nil {
		t.Fatal(err)
	}
	w, call := on.writer(t), on.sqlCall(t, "T-1", issueVoucher)
	call.Tool.Timeout = 500 * time.Millisecond
	if _, err := w.Write(t.Context(), call); !mayRetry(err) {
		t.Errorf("behind a lock: %v", err)
	}
	// This needs the row that the abandoned write had locked.
	on.exec(t, `SET lock_timeout = '1min'; UPDATE accounts SET credit = credit`)
	if err := blocker.Rollback(); err != nil {
		t.Fatal(err)
	}
	on.hasVouchers(t, 0)
	mustWrite(t, w, on.sqlCall(t, "T-1", issueVoucher))
	on.hasVouchers(t, 1)
}
