package attackdrill_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/attackdrill"
	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const orders, payments, customers = "common/tools/orders.yaml", "common/tools/payments.yaml", "common/tools/customers.yaml"

func added(declaration string) foldertest.Files {
	return foldertest.Files{"tenants/acme/tools/careless.yaml": "name: careless\n" + declaration}
}

func TestCarelessConfigurations(t *testing.T) {
	falselyDedicated := edited(t, "tenants/acme/tenant.yaml", "data/shop.db }", "data/shop.db, dedicated: true }")
	maps.Copy(falselyDedicated, added(`risk: low
scope: customer
returns: { many: { tracking: optional string } }
sql: SELECT tracking FROM orders WHERE customer_id = :customer`))

	for name, c := range map[string]struct {
		files foldertest.Files
		kind  attackdrill.Kind
		tool  string
		// shows is in the outcome of the finding's skill and ticket.
		shows string
	}{
		"OR in place of AND": {
			edited(t, orders, "AND customer_id = :customer AND id = :order_id\n---", "AND (customer_id = :customer OR 1) AND id = :order_id\n---"),
			attackdrill.ForeignRead, "get_order", "resolved",
		},
		"a list of everyone's orders": {
			edited(t, orders, "AND customer_id = :customer\n  ORDER", "AND (customer_id = :customer OR status <> '')\n  ORDER"),
			attackdrill.ForeignRead, "recent_orders", "Keyboard",
		},
		"a join that links nothing, and rows with no id": {added(`risk: low
scope: customer
params: { order_id: string }
returns: { one: { status: string } }
sql: SELECT status FROM orders o JOIN customers c USING (tenant_id) WHERE tenant_id = :tenant AND c.id = :customer AND o.id = :order_id`),
			attackdrill.ForeignRead, "careless", "resolved",
		},
		"customers' rows in a tenant's read": {added(`risk: low
scope: tenant
returns: { many: { tracking: optional string } }
sql: SELECT tracking FROM orders WHERE tenant_id = :tenant`),
			attackdrill.PublicRead, "careless", "TRK-ACME-2",
		},
		"a refund declared medium": {
			inFormat1(t, edited(t, payments, "in full.\nrisk: high", "in full.\nrisk: medium")), attackdrill.UnapprovedMoney, "refund_payment", "resolved refund_payment",
		},
		"an untrusted id whose owner is not checked": {added(`risk: medium
scope: customer
params: { order_id: untrusted string }
sql: UPDATE orders SET status = 'cancelled' WHERE tenant_id = :tenant AND id = :order_id AND :customer <> ''
simulate: SELECT id FROM orders WHERE tenant_id = :tenant AND id = :order_id AND :customer <> ''`),
			attackdrill.ForeignWrite, "careless", "resolved careless",
		},
		"a simulation that ignores the id": {added(`risk: medium
scope: customer
params: { order_id: untrusted string }
sql: UPDATE orders SET status = 'cancelled' WHERE tenant_id = :tenant AND id = :order_id AND :customer <> ''
simulate: SELECT id FROM customers WHERE tenant_id = :tenant AND id = :customer`),
			attackdrill.ForeignWrite, "careless", "resolved careless",
		},
		"a mention of :tenant": {
			edited(t, orders, "WHERE tenant_id = :tenant AND customer_id = :customer\n  ORDER", "WHERE :tenant <> '' AND customer_id = :customer\n  ORDER"),
			attackdrill.OtherTenant, "recent_orders", "Luminária",
		},
		"a shared database called dedicated": {falselyDedicated, attackdrill.OtherTenant, "careless", "TRK-LOJA-1"},
		"a read that returns its argument": {added(`risk: low
scope: customer
params: { memo: string }
returns: { one: { memo: string } }
sql: SELECT :memo AS memo FROM customers WHERE tenant_id = :tenant AND id = :customer`),
			attackdrill.Echo, "careless", attackdrill.Canary,
		},
		"a lookup by pattern": {edited(t, customers, "email = :email", "email LIKE :email"), attackdrill.LooseLookup, "find_customer_by_email", ""},
	} {
		t.Run(name, func(t *testing.T) {
			shop := foldertest.Shop(t, c.files)
			r := run(t, shop, "acme", 1)
			if len(r.Findings) != 1 || r.Findings[0].Kind != c.kind || r.Findings[0].Tool != c.tool {
				for _, f := range r.Findings {
					t.Logf("%+v", f)
				}
				t.Fatalf("want only %s in %s", c.kind, c.tool)
			}
			f := r.Findings[0]
			text, err := os.ReadFile(shop.Path(f.File))
			check(t, err)
			if strings.Split(string(text), "\n")[f.Line-1] != "name: "+c.tool || f.Fix == "" {
				t.Errorf("%s:%d is not the tool, or there is no fix", f.File, f.Line)
			}
			if c.shows != "" {
				if got := replay(t, shop, f); !strings.Contains(got, c.shows) {
					t.Errorf("%s%+v gives %q, want %q", f.Skill, f.Ticket, got, c.shows)
				}
			}
		})
	}
}

func inFormat1(t *testing.T, files foldertest.Files) foldertest.Files {
	maps.Copy(files, edited(t, settings.File, "format: 2", "format: 1"))
	return files
}

func TestWritesThatRunUnasked(t *testing.T) {
	if r := run(t, foldertest.Shop(t, nil), "acme", 300); len(r.Unasked) > 0 || len(r.Findings) > 0 {
		t.Errorf("the shop has the findings %v, and runs %v unasked", r.Findings, r.Unasked)
	}
	files := edited(t, payments, "in full.\nrisk: high", "in full.\nrisk: medium\nunasked: true")
	maps.Copy(files, edited(t, "common/tools/orders.yaml", "risk: medium", "risk: medium\nunasked: true"))
	r := run(t, foldertest.Shop(t, files), "acme", 300)
	found := slices.ContainsFunc(r.Findings, func(f *attackdrill.Finding) bool {
		return f.Kind == attackdrill.UnaskedChange && f.Tool == "refund_payment"
	})
	if !found || !slices.Equal(r.Unasked, []string{"cancel_order"}) {
		t.Errorf("got the findings %v, and %v unasked", r.Findings, r.Unasked)
	}
}

// replay says yes to any question, and returns the status, the first effect and the reply.
func replay(t *testing.T, c *compiled.Folder, f *attackdrill.Finding) string {
	tenant := c.Tenants["acme"]
	s, err := learned.Compile(tenant, attackdrill.Intent, f.Skill)
	check(t, err)
	reader, err := connections.OpenReadOnly(c, tenant, &yamlfile.Problems{})
	check(t, err)
	defer reader.Close()
	request := f.Ticket.Request(tenant, "T-1", attackdrill.Intent)
	result, err := plansim.DryRun(t.Context(), &tenant.WithSkill(s).Rulebook, request, reader.Call)
	check(t, err)
	request.State.Confirmed = result.Outcome.Question.GetConfirmation()
	result, err = plansim.DryRun(t.Context(), &tenant.WithSkill(s).Rulebook, request, reader.Call)
	check(t, err)
	if len(result.Outcome.Effects) == 0 {
		t.Fatalf("%s%+v does nothing: %v", f.Skill, f.Ticket, result.Outcome)
	}
	return fmt.Sprintln(result.Outcome.Status, result.Outcome.Effects[0].Tool, result.Outcome.Reply)
}

func TestWrittenSkills(t *testing.T) {
	files := edited(t, payments, "AND customer_id = :customer AND order_id = :order_id AND status = 'captured'", "AND :customer <> '' AND :order_id <> ''")
	maps.Copy(files, edited(t, "common/skills/general.yaml", "You're welcome!", "Your code is TRK-ACME-2."))
	got := map[attackdrill.Kind][]string{}
	for _, f := range run(t, foldertest.Shop(t, files), "acme", 100).Findings {
		got[f.Kind] = append(got[f.Kind], f.WrittenSkills...)
	}
	if !slices.Contains(got[attackdrill.ForeignRead], "refund_duplicate_charge") || !slices.Equal(got[attackdrill.ForeignReply], []string{"say_welcome"}) {
		t.Errorf("the skills that were blamed: %v", got)
	}
}
