package backend_test

import (
	"errors"
	"testing"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/connect/backend"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/foldertest"
)

func TestAnAcquiredConnectionIsGatedAndOnlyReads(t *testing.T) {
	c := foldertest.Shop(t, nil)
	set, err := backend.Open(connections.Backends(c, c.Tenants["acme"]), backend.Read)
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	db := set.Databases["shop"]
	halted := errors.New("halted")
	if _, _, err := db.Acquire(t.Context(), tool.Call{Gate: func() error { return halted }}); !errors.Is(err, halted) {
		t.Errorf("behind a closed gate, got %v", err)
	}
	session, release, err := db.Acquire(t.Context(), tool.Call{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := sqldb.Query(t.Context(), session, "DELETE FROM orders RETURNING 1", nil); err == nil {
		t.Error("a write went through")
	}
	if err := release(); err != nil || db.Stats().InUse != 0 {
		t.Errorf("%d connections are still in use (%v)", db.Stats().InUse, err)
	}
}
