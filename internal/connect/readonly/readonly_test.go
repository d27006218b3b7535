package readonly_test

import (
	"os"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

const misspelt = `name: misspelt
risk: medium
scope: tenant
sql: DELETE FROM orders WHERE tenant_id = :tenant
simulate: SELECT idd FROM orders WHERE tenant_id = :tenant
`

func TestClient(t *testing.T) {
	c := foldertest.Shop(t, foldertest.Files{"tenants/acme/tools/new.yaml": misspelt})
	acme := c.Tenants["acme"]
	r, err := connections.OpenReadOnly(c, acme, new(yamlfile.Problems))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	call := func(tenant, name, order string) tool.Call {
		return tool.Call{Subject: tool.Subject{Tenant: tenant, Customer: "c1"}, Tool: acme.Tools[name], Args: value.Row{"order_id": order}}
	}

	for name, c := range map[string]struct {
		call  tool.Call
		rows  int
		stops bool
	}{
		"her own order":           {call("acme", "get_order", "1001"), 1, false},
		"someone else's":          {call("acme", "get_order", "2001"), 0, false},
		"SQL as a key":            {call("acme", "get_order", "' OR 1 = 1 --"), 0, false},
		"another tenant":          {call("loja", "get_order", "1001"), 0, true},
		"a predicted write":       {call("acme", "cancel_order", "1003"), 1, false},
		"a write that would miss": {call("acme", "cancel_order", "1001"), 0, true},
		"a refused statement":     {call("acme", "misspelt", ""), 0, true},
	} {
		rows, err := r.Call(t.Context(), c.call)
		if _, stopped := outcome.AsStop(err); len(rows) != c.rows || stopped != c.stops || (err != nil) != c.stops {
			t.Errorf("%s: got %v, %v", name, rows, err)
		}
	}

	t.Run("Check names the statement that is refused, and runs none", func(t *testing.T) {
		var problems yamlfile.Problems
		if err := r.Check(t.Context(), &problems); err != nil {
			t.Error(err)
		}
		if len(problems) != 1 || !strings.HasPrefix(problems.Error(), "tenants/acme/tools/new.yaml:5:") {
			t.Errorf("got %v", problems)
		}
		if foldertest.Query(t, c, "SELECT count(*) FROM orders WHERE tenant_id = 'acme'") == "0" {
			t.Error("the orders are gone")
		}
	})

	t.Run("a missing database is worth another try", func(t *testing.T) {
		if err := os.Remove(c.Path("data/shop.db")); err != nil {
			t.Fatal(err)
		}
		r, err := connections.OpenReadOnly(c, acme, new(yamlfile.Problems))
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		_, err = r.Call(t.Context(), call("acme", "get_order", "1001"))
		if _, stopped := outcome.AsStop(err); err == nil || stopped {
			t.Errorf("got %v", err)
		}
	})
}
