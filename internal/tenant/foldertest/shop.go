// Package foldertest gives tests their own copy of the example shop.
package foldertest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
)

// Files holds the content of files by their path in the folder.
type Files map[string]string

// Folder writes the shop with some files added or replaced, and returns its path.
func Folder(t testing.TB, files Files) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, examples.Shop()))
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// Shop is Folder, compiled and with its database filled.
func Shop(t testing.TB, files Files) *compiled.Folder {
	t.Helper()
	c, err := compiler.Load(Folder(t, files))
	must(t, err)
	seed, err := fs.ReadFile(examples.Shop(), "shop.sql")
	must(t, err)
	must(t, os.MkdirAll(c.Path("data"), 0o700))
	Query(t, c, string(seed)+"SELECT ''")
	return c
}

// Query runs statements on the shop's database, and returns the one value that the last gives.
func Query(t testing.TB, c *compiled.Folder, statements string) (result string) {
	t.Helper()
	db := sqldb.OpenSQLite(c.Path("data/shop.db"), sqldb.Create)
	defer db.Close()
	must(t, db.QueryRowContext(t.Context(), statements).Scan(&result))
	return result
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
