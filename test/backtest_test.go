package test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

// digests names the content of each file in the folder, but for those that SQLite makes beside a database for any reader.
func digests(t *testing.T, shop *harness.Shop) map[string][sha256.Size]byte {
	t.Helper()
	all := map[string][sha256.Size]byte{}
	harness.Check(t, fs.WalkDir(os.DirFS(shop.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, "data/shop.db-") {
			all[path] = sha256.Sum256([]byte(shop.Read(t, path)))
		}
		return err
	}))
	return all
}

func backtestOf(file string, flags ...string) []string {
	return append([]string{"backtest", file, "--tenant", "acme", "--assume-verified"}, flags...)
}

func TestSimulationIsHarmless_InABacktest(t *testing.T) {
	t.Parallel()
	shop, other := harness.NewShop(t), harness.NewShop(t)
	other.Edit(t, "tenants/acme/policy.yaml", "USD 1000.00", "USD 20.00")
	file := other.Write(t, "past.csv", `Ticket ID,Requester email,Verified,Description,Expected,Expected reason
<i>1</i>,ana@example.com,,I was charged twice for order 1002. <img src=x>,Awaiting approval,
<i>1</i>,ana@example.com,,I was charged twice for order 1002. <img src=x>,awaiting_approval,
2,ana@example.com,,I was charged twice for order 1002.,escalated,already_done
2,bob@example.com,,Where is my order?,rejected,id_reused
3,ana@example.com,,Please cancel order 1003.,awaiting_approval,
4,ana@example.com,no,Please cancel order 1003.,,
`)
	before := digests(t, shop)
	defer shop.BackOffice().Snapshot(t)()

	lines := harness.Rows[struct {
		Against harness.Outcome
		Changed []string
		Summary struct {
			Tickets, Repeats, Checked, Changed int
			Writes                             map[string]int
			Money                              []struct{ Total, Unattended string }
			Against                            struct{ Money []any }
		}
	}](t, shop, backtestOf(file, "--against", other.Dir, "--html", other.Path("report.html"))...)

	if after := digests(t, shop); !maps.Equal(before, after) {
		t.Errorf("the folder changed\nbefore: %x\nafter: %x", before, after)
	}
	if got, want := fmt.Sprint(lines[6].Summary), "{5 1 5 2 map[cancel_order:1 refund_payment:1] [{USD 49.90 USD 0.00}] {[]}}"; got != want {
		t.Errorf("the summary is %s, want %s", got, want)
	}
	lines[0].Against.Is(t, escalated("critical_risk"))
	if got := fmt.Sprint(lines[0].Changed, lines[4].Changed); got != "[status reason effects reply] []" {
		t.Errorf("rows 1 and 5 differ in %s", got)
	}
	page := other.Read(t, "report.html")
	harness.Contains(t, page, "&lt;i&gt;1&lt;/i&gt;", "&lt;img src=x&gt;", "<svg", "USD 49.90", "Passed")
	harness.Lacks(t, page, "<i>", "<img", "<script", "://", "ZgotmplZ")
}

func TestBacktestFails(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	expecting := func(expected string, flags ...string) []string {
		row := `{"id":"T-1","requester":{"email":"ana@example.com"},"body":"Where is order 1001?","expected":` + expected + "}\n"
		return backtestOf(shop.Write(t, "past.jsonl", row), flags...)
	}
	shop.Refuses(t, expecting(`"resloved"`), "past.jsonl:1: row 1", `"resloved"`, "one of resolved")
	shop.Refuses(t, expecting(`["resolved"]`), "expected_status")
	shop.Refuses(t, expecting(`{"intent":"tracking","reason":"late"}`), "expected_intent", "order_not_received", "expected_reason")
	shop.Refuses(t, expecting(`"escalated"}`+"\n"+`{"broken`, "--html", shop.Path("report.html")),
		"past.jsonl:2: row 2", "1 of 1 checked row did not have the expected outcome; 1 row could not be read")
	harness.Contains(t, shop.Read(t, "report.html"), "row 1, T-1", "expected the status escalated, got resolved")

	// A live ticket would be escalated now, which is just what the row expects.
	shop.BackOffice().Exec(t, `ALTER TABLE orders RENAME TO gone`)
	shop.Refuses(t, expecting(`"escalated"`), "a back end failed on 1 row")
	harness.Check(t, os.Remove(shop.Path("data/shop.db")))
	shop.Refuses(t, expecting(`"escalated"`), "a back end failed on 1 row")
}
