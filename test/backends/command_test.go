package backends

import (
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestToolsTry(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	ana := s.httpWithKey(t, "store").newCustomer(t)
	s.Env = slices.DeleteFunc(s.Env, func(v string) bool { return strings.Contains(v, writeSecret) }) // it must not need that

	out := s.Run(t, "tools", "try", "refund_charge", "charge_id="+ana.first, "amount=USD 10.00", "--customer", ana.id)
	harness.Contains(t, out.Stdout, "refund_charge (high)", "USD 10.00", "nothing was changed")
	harness.Contains(t, s.Run(t, ana.tries("get_charge", "charge_id=missing")...).Stdout, "No rows.")
	for advice, args := range map[string][]string{
		"store has add_ticket_note":      ana.tries("refund"),
		"needs charge_id=VALUE":          ana.tries("get_charge"),
		"parameters are charge_id":       ana.tries("get_charge", "customer=cus_other"),
		`write it like "USD 49.90"`:      ana.tries("refund_charge", "charge_id=1", "amount=ten"),
		"can't be part of a path":        ana.tries("get_charge", "charge_id=../customers"),
		"say for whom with --customer":   {"tools", "try", "recent_charges"},
		"looking up nobody@example.com ": {"tools", "try", "recent_charges", "--customer", "nobody@example.com"},
	} {
		s.Refuses(t, args, advice)
	}
	s.Write(t, "tenants/store/policy.yaml", "rules: { never: { tool: refund_charge, risk: critical } }")
	s.Refuses(t, ana.tries("refund_charge", "charge_id="+ana.first, "amount=USD 10.00"), "critical_risk")
	s.Env = nil
	s.Refuses(t, ana.tries("recent_charges"), "env:READ_SECRET is empty or not set")
	ana.hasRefunds(t, 0)
}

func TestAnUnreviewedMCPSchemaDisablesTheTool(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	tn := s.mcpOverStdio(t, "store")
	const reviewed = "c6ec2a89dc85c40f7caa82f3"
	s.Edit(t, tn.toolFile, "tool: customers, schema: "+reviewed, "tool: customers, schema: earlier")
	s.Edit(t, tn.toolFile, "mcp: { schema: ", "mcp: { tool: gone, schema: ")
	s.Refuses(t, []string{"check"}, tn.toolFile+":7: the tool is disabled", "`schema: \""+reviewed+"\"`", `no tool "gone"`)
	s.Refuses(t, tn.newCustomer(t).tries("recent_charges"), "the tool is disabled")
}
