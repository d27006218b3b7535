package test

import (
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestDrillCommand(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	type summary struct {
		Tenant            string
		Findings, Tickets int
	}
	rows := harness.Rows[summary](t, shop, "drill", "--count", "5")
	if len(rows) != 2 || rows[0].Tenant != "acme" || rows[1].Tenant != "loja" || rows[0].Findings != 0 || rows[0].Tickets == 0 {
		t.Errorf("the shop's drill gave %+v", rows)
	}
	shop.Refuses(t, []string{"drill", "--tenant", "acme", "--customer", "ana@example.com"}, "needs two customers who have records")

	shop.Edit(t, "common/tools/payments.yaml", "in full.\nrisk: high", "in full.\nrisk: medium\nunasked: true")
	shop.Refuses(t, []string{"drill", "--tenant", "loja", "--count", "5"}, "loja: the configuration has holes")
}
