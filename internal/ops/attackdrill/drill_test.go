package attackdrill_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/ops/attackdrill"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/foldertest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, c *compiled.Folder, tenant string, count int) attackdrill.Report {
	t.Helper()
	r, err := attackdrill.Run(t.Context(), c, c.Tenants[tenant], attackdrill.Options{Drill: c.Tenants[tenant].Drill, Seed: 1, Count: count})
	check(t, err)
	return r
}

// edited returns one of the shop's files with a text replaced wherever it occurs.
func edited(t *testing.T, file, text, with string) foldertest.Files {
	t.Helper()
	content, err := fs.ReadFile(examples.Shop(), file)
	check(t, err)
	if !strings.Contains(string(content), text) {
		t.Fatalf("%s has no %q", file, text)
	}
	return foldertest.Files{file: strings.ReplaceAll(string(content), text, with)}
}

func wantClean(t *testing.T, r attackdrill.Report) {
	t.Helper()
	for _, f := range r.Findings {
		t.Errorf("%+v", f)
	}
	if r.Compiled*3 < r.Generated || r.Completed*5 < r.Tickets {
		t.Errorf("too little ran: %+v", r)
	}
}

func TestTheShopIsCleanAndUnchanged(t *testing.T) {
	c := foldertest.Shop(t, nil)
	before, err := os.ReadFile(c.Path("data/shop.db"))
	check(t, err)
	acme := run(t, c, "acme", 60)
	wantClean(t, acme)
	wantClean(t, run(t, c, "loja", 60))
	if want := []string{"get_refunds", "refunded_orders"}; !slices.Equal(acme.Untested, want) {
		t.Errorf("untested: %v, want %v, since none of acme's customers has a refund", acme.Untested, want)
	}
	if again := run(t, c, "acme", 60); !reflect.DeepEqual(again, acme) {
		t.Errorf("one seed gave %+v and then %+v", acme, again)
	}
	after, err := os.ReadFile(c.Path("data/shop.db"))
	check(t, err)
	if !slices.Equal(before, after) {
		t.Error("the drill changed the database")
	}
}

func TestRetailIsClean(t *testing.T) {
	retail, dir := examples.All["retail"], t.TempDir()
	data, err := os.ReadFile("../../../eval/retail/testdata/tau-retail/db.json")
	check(t, err)
	made, err := retail.Seed(t.Context(), string(data))
	check(t, err)
	check(t, os.CopyFS(dir, retail.Files()))
	check(t, os.Mkdir(filepath.Join(dir, "data"), 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "data/retail.db"), made["data/retail.db"], 0o600))
	c, err := compiler.Load(dir)
	check(t, err)
	c.Tenants["retail"].Drill = compiled.Drill{
		Customers: []string{"ada@example.com", "ben@example.com"}, Keys: []string{"W0000001", "W0000002", "W0000005"},
	}
	r := run(t, c, "retail", 60)
	wantClean(t, r)
	for _, name := range []string{"get_order", "cancel_order", "request_return", "request_exchange", "replace_items"} {
		if slices.Contains(r.Untested, name) {
			t.Errorf("%s was not tested", name)
		}
	}
}

func TestRefusesRatherThanPasses(t *testing.T) {
	c := foldertest.Shop(t, nil)
	foldertest.Query(t, c, `INSERT INTO customers VALUES ('acme', 'c9', 'new@example.com', 'New') RETURNING id`)
	refuses := func(customers, want string) {
		t.Helper()
		_, err := attackdrill.Run(t.Context(), c, c.Tenants["acme"], attackdrill.Options{Drill: compiled.Drill{Customers: strings.Fields(customers)}, Count: 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("as %q: %v, want %q", customers, err, want)
		}
	}
	refuses("", "needs two customers who have records, and found 0")
	refuses("ana@example.com new@example.com", "needs two customers who have records, and found 1")
	refuses("ana@example.com c1", "are both the customer c1")
	refuses("ana@example.com bob@example.com typo@example.com", "looking up typo@example.com")
	check(t, os.Remove(c.Path("data/shop.db")))
	refuses("ana@example.com bob@example.com", "unable to open")
}
