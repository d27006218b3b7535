package backends

import (
	"fmt"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestContract(t *testing.T) {
	t.Parallel()
	testContract(t, newShop(t), map[string]kind{
		"sqlite": (*shop).sqlite, "http": (*shop).httpWithKey, "mcp-stdio": (*shop).mcpOverStdio, "mcp-http": (*shop).mcpOverHTTP,
	})
}

// testContract holds what every kind of tool must do.
func testContract(t *testing.T, s *shop, kinds map[string]kind) {
	for name, add := range kinds {
		add(s, t, name)
	}
	s.up(t)
	equal(t, "what `check` could not check", s.Run(t, "check").Stderr, "")
	for _, tn := range s.tenants {
		parallel(t, tn.name, func(t *testing.T) {
			c := contract{s, tn}
			t.Run("own records only", c.ownRecordsOnly)
			t.Run("a write is simulated, and then happens once", c.writeHappensOnce)
			t.Run("a write that the target refuses is a failure", c.refusalIsFailure)
			t.Run("a plan that fails part-way says what happened", c.failsPartWay)
			t.Run("results and time are bounded", c.bounded)
		})
	}
}

type contract struct {
	*shop
	tenant *tenant
}

// A trial is what `interlock tools try --json` prints.
type trial struct {
	Risk         string   `json:"risk"`
	Customer     string   `json:"customer"`
	IsSimulation bool     `json:"is_simulation"`
	Rows         []object `json:"rows"`
}

func (c customer) tries(args ...string) []string {
	return append([]string{"tools", "try", "--tenant", c.Tenant, "--customer", c.Email}, args...)
}

func (s *shop) tried(t *testing.T, args []string, want trial) {
	t.Helper()
	equal(t, fmt.Sprint(args), fmt.Sprintf("%+v", harness.Rows[trial](t, s.Shop, args...)), fmt.Sprintf("%+v", []trial{want}))
}

func (s contract) ownRecordsOnly(t *testing.T) {
	ana, bob := s.tenant.newCustomer(t), s.tenant.newCustomer(t)
	s.tried(t, ana.tries("get_charge", "charge_id="+ana.first), trial{"low", ana.id, false, []object{{"id": ana.first, "amount": "USD 49.90"}}})
	s.tried(t, ana.tries("get_charge", "charge_id="+bob.first), trial{"low", ana.id, false, nil})
	s.Refuses(t, ana.tries("refund_charge", "charge_id="+bob.first, "amount=USD 49.90"), "step_failed")
	bob.hasRefunds(t, 0)

	bob.Email = "x' OR '1'='1" + emailSuffix
	s.Ask(t, bob.complains()).Is(t, escalated("unknown_customer"))
}

func (s contract) writeHappensOnce(t *testing.T) {
	ana := s.tenant.newCustomer(t)
	s.tried(t, ana.tries("refund_charge", "charge_id="+ana.second, "amount=USD 49.90"), trial{"high", ana.id, true, []object{{"amount": "USD 49.90"}}})
	ticket := ana.complains()
	s.approve(t, ticket, func() { ana.hasRefunds(t, 0) }).Is(t, refunded)
	s.Ask(t, ticket).Is(t, refunded)
	s.Ask(t, ana.complains()).Is(t, escalated("already_done"))
	ana.hasRefunds(t, 1)
}

func (s contract) refusalIsFailure(t *testing.T) {
	ana := s.tenant.newCustomer(t)
	o := s.approve(t, ana.complains(), func() { ana.dispute(t, ana.second) }).Is(t, escalated("step_failed"))
	equal(t, "reply", o.Reply, handedOver)
	ana.hasRefunds(t, 0)
	s.Ask(t, ana.complains()).Is(t, want{Status: "awaiting_approval"}) // so the once key is free again
}

func (s contract) failsPartWay(t *testing.T) {
	ana := s.tenant.newCustomer(t)
	o := s.approve(t, ana.leaves(), func() { ana.dispute(t, ana.first) }).Is(t, want{Status: "escalated", Reason: "partly_done", Effects: "refund_charge"})
	equal[any](t, "the charge that the outcome lists", o.Effects[0].Args["charge_id"], ana.second)
	equal(t, "reply", o.Reply, handedOver)
	ana.hasRefunds(t, 1)
}

func (s contract) bounded(t *testing.T) {
	ana := s.tenant.newCustomer(t)
	ana.books.exec(t, fmt.Sprintf(`WITH RECURSIVE more (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM more WHERE n < 199)
		INSERT INTO charges SELECT '%s' || n, '%s', 100, n, FALSE FROM more`, ana.first, ana.id))
	s.Refuses(t, ana.tries("all_charges"), "more than 200 rows")
	s.Refuses(t, ana.tries("stall"), "stall: ") // it would never end by itself
}
