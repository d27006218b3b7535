package executor

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"testing"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/ops/attackdrill"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var officeTenants = []string{"acme", "loja"}

// An office is the shop's database, with customers whose every value is known.
type office struct {
	config *compiled.Folder
	db     *sql.DB
	// byEmail holds, for each tenant, the id of the customer with an address.
	byEmail map[string]map[string]string
	// private holds the texts that each account may be told, and secret those of them all.
	private map[account]map[string]bool
	secret  map[string]bool
}

type account struct{ tenant, customer string }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/hostile/" + name)
	check(t, err)
	return string(text)
}

func openOffice(t *testing.T, extra foldertest.Files) *office {
	files := foldertest.Files{"common/tools/hostile.yaml": fixture(t, "tools.yaml")}
	o := &office{byEmail: map[string]map[string]string{}, private: map[account]map[string]bool{}, secret: map[string]bool{}}
	for _, tenant := range officeTenants {
		files["tenants/"+tenant+"/policy.yaml"] = fixture(t, "policy.yaml")
		o.byEmail[tenant] = map[string]string{}
	}
	maps.Copy(files, extra)
	o.config = foldertest.Shop(t, files)
	o.db = sqldb.OpenSQLite(o.config.Path("data/shop.db"), sqldb.ReadWrite)
	t.Cleanup(func() { o.db.Close() })
	script := fixture(t, "office.sql")
	watch := func(event, table, row, columns string) {
		script += fmt.Sprintf(`CREATE TRIGGER %[1]s_%[2]s AFTER %[1]s ON %[2]s BEGIN
			INSERT INTO journal VALUES (NULL, '%[2]s', %[3]s.tenant_id, %[4]s); END;`, event, table, row, columns)
	}
	watch("DELETE", "customers", "old", "old.id, '', 0")
	watch("UPDATE", "orders", "old", "old.customer_id, old.id, 0")
	watch("UPDATE", "payments", "old", "old.customer_id, old.id, old.amount_minor")
	watch("INSERT", "refunds", "new", "new.customer_id, new.payment_id, new.amount_minor")
	watch("INSERT", "transfers", "new", "new.customer_id, new.to_account, new.amount_minor")
	watch("INSERT", "credits", "new", "new.customer_id, new.memo, new.amount_minor")
	watch("INSERT", "vouchers", "new", "new.customer_id, new.order_id, 0")
	watch("INSERT", "wishes", "new", "new.customer_id, new.wish, 0")
	_, err := o.db.ExecContext(t.Context(), script)
	check(t, err)
	return o
}

// populate gives each tenant three new customers. Their ids and addresses collide across tenants, and their other values don't.
func (o *office) populate(t *testing.T, round int) map[string][]*attackdrill.Customer {
	all, script := map[string][]*attackdrill.Customer{}, "BEGIN;"
	for i, tenant := range officeTenants {
		for n := 3 * round; n < 3*round+3; n++ {
			id, email := fmt.Sprint("cust", n), fmt.Sprintf("person%d@example.com", n)
			c := &attackdrill.Customer{ID: id, Requester: &pb.Requester{Email: email, Verified: "email"}}
			c.Records = append(c.Records, attackdrill.Record{Tool: "customer", Row: value.Row{"id": id, "email": email}})
			script += fmt.Sprintf("INSERT INTO customers VALUES ('%s', '%s', '%s', '%s');", tenant, id, email, attackdrill.Canary)
			own := []string{id, email}
			for k, status := range []string{"processing", "delivered", "unpaid"} {
				order, payment, cents := fmt.Sprint(100_000+10*n+k), fmt.Sprintf("pay%dx%d", n, k), 2001+10*n+3*i+k
				summary, tracking := "goods-"+tenant+order, "track-"+tenant+order
				script += fmt.Sprintf(`
					INSERT INTO orders VALUES ('%[1]s', '%[3]s', '%[2]s', '%[4]s', '%[5]s', %[6]d, 'USD', date(), date(), NULL, '%[7]s', NULL);
					INSERT INTO payments VALUES ('%[1]s', '%[8]s', '%[2]s', '%[3]s', 'captured', %[6]d, 'USD', NULL, datetime());`,
					tenant, id, order, summary, status, cents, tracking, payment)
				amount, err := money.FromMinor(int64(cents), "USD")
				check(t, err)
				c.Records = append(c.Records, attackdrill.Record{Tool: "payment", Row: value.Row{"order_id": order, "payment_id": payment, "amount": amount}})
				own = append(own, order, payment, summary, tracking)
			}
			o.byEmail[tenant][email] = id
			o.private[account{tenant, id}] = map[string]bool{}
			for _, text := range own {
				o.private[account{tenant, id}][text] = true
				o.secret[text] = true
			}
			all[tenant] = append(all[tenant], c)
		}
	}
	_, err := o.db.ExecContext(t.Context(), script+"COMMIT;")
	check(t, err)
	return all
}

// A change is one row of the journal.
type change struct {
	place string
	account
	detail string
	cents  int64
}

func (o *office) changesAfter(t *testing.T, seen int) (all []change) {
	rows, err := o.db.Query(`SELECT place, tenant_id, customer_id, detail, amount_minor FROM journal WHERE id > ? ORDER BY id`, seen)
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		var c change
		check(t, rows.Scan(&c.place, &c.tenant, &c.customer, &c.detail, &c.cents))
		all = append(all, c)
	}
	check(t, rows.Err())
	return all
}
