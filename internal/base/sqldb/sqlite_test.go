package sqldb_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/interlock/interlock/internal/base/sqldb"
)

var (
	first  = &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE t (a INTEGER UNIQUE);")}
	second = &fstest.MapFile{Data: []byte("-- +goose Up\nINSERT INTO t VALUES (1);")}
)

func migrate(t *testing.T, path string, migrations fstest.MapFS) error {
	db, err := sqldb.OpenSQLiteStore(t.Context(), path, migrations)
	if err != nil {
		return err
	}
	return db.Close()
}

func TestAStoreMigratesForwardOnly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data", "store.db")
	older, newer := fstest.MapFS{"1_a.sql": first}, fstest.MapFS{"1_a.sql": first, "2_b.sql": second}
	for _, release := range []fstest.MapFS{older, newer, newer} {
		if err := migrate(t, path, release); err != nil {
			t.Fatal(err)
		}
	}
	if err := migrate(t, path, older); err == nil || !strings.Contains(err.Error(), "upgrade Interlock") {
		t.Errorf("an older release got %v", err)
	}
}

func TestModes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a?mode=rw #%20.db") // what means something in a URL must not here
	if err := migrate(t, path, fstest.MapFS{"1_a.sql": first, "2_b.sql": second}); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		path           string
		mode           sqldb.SQLiteMode
		statement      string
		fails, refused bool
	}{
		"a read":              {path, sqldb.ReadOnly, "SELECT a FROM t", false, false},
		"a write":             {path, sqldb.ReadWrite, "INSERT INTO t VALUES (2)", false, false},
		"a read-only write":   {path, sqldb.ReadOnly, "PRAGMA query_only = 0; DELETE FROM t", true, false},
		"a missing file":      {path + "2", sqldb.ReadWrite, "SELECT 1", true, false},
		"a broken constraint": {path, sqldb.ReadWrite, "INSERT INTO t VALUES (1)", true, true},
		"a missing column":    {path, sqldb.ReadOnly, "SELECT b FROM t", true, true},
	} {
		db := sqldb.OpenSQLite(c.path, c.mode)
		if _, err := db.ExecContext(t.Context(), c.statement); (err != nil) != c.fails || sqldb.Refused(err) != c.refused {
			t.Errorf("%s: got %v", name, err)
		}
		db.Close()
	}
}
