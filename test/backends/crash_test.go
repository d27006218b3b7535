package backends

import (
	"os"
	"slices"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestEffectsHappenOnceThroughCrashes(t *testing.T) {
	t.Parallel()
	testCrashes(t, newShop(t), map[string]kind{
		"sqlite": (*shop).sqlite, "keyed": (*shop).httpWithKey, "keyless": (*shop).httpWithoutKey, "mcp": (*shop).mcpOverStdio,
	})
}

// moments are the points of package fault. The earliest comes last, so that few kills
// remain to catch its ticket's second delivery in the middle of a write.
var moments = []string{"after_intent", "after_call", "after_result", "before_ack", "before_intent"}

// A crash is one ticket whose executor was killed.
type crash struct {
	moment   string
	tenant   *tenant
	customer customer
	receipt  harness.Receipt
	outcome  harness.Outcome
}

// testCrashes kills one of two executors at each moment of each kind of write. Earlier tickets recover meanwhile.
func testCrashes(t *testing.T, s *shop, kinds map[string]kind) {
	for name, add := range kinds {
		s.unattended(t, add(s, t, name), "10s")
	}
	s.Run(t, "keys")
	s.ExternalBus(t)
	s.watchLogs(t, s.Serve(t, "audit", "ingest", "extractor", "risk", "sandbox")...)
	s.Env = append(s.Env, "INTERLOCK_FAULTS="+s.Path("faults"))
	executors := s.Serve(t, "executor", "executor")
	s.watchLogs(t, slices.Clone(executors)...)

	var crashes []*crash
	for _, moment := range moments {
		for _, tn := range s.tenants {
			c := &crash{moment: moment, tenant: tn, customer: tn.newCustomer(t)}
			ticket := c.customer.complains()
			trap := s.Write(t, "faults/"+moment+"."+ticket.ID, "")
			c.receipt, crashes = s.Send(t, ticket), append(crashes, c)
			harness.Await(t, "an executor to die "+moment+" for "+tn.name, func() bool { return slices.ContainsFunc(executors, (*harness.Process).Exited) })
			if _, err := os.Stat(trap); err == nil {
				t.Fatalf("an executor died, but not %s", moment)
			}
			replacement := s.Serve(t, "executor")[0]
			s.watchLogs(t, replacement)
			executors[slices.IndexFunc(executors, (*harness.Process).Exited)] = replacement
		}
	}

	for _, c := range crashes {
		c.outcome = s.Final(t, c.receipt)
	}
	listed := s.doubts(t)
	for _, c := range crashes {
		t.Run(c.tenant.name+" "+c.moment, func(t *testing.T) {
			c.judge(t, listed.of(c.outcome))
			equal(t, "outcomes", len(s.Outcomes(t, c.receipt)), 1)
			if d := listed.of(c.outcome); d.ID != "" {
				c.settle(t, s, d)
			}
		})
	}
	equal(t, "writes left in doubt", len(s.doubts(t)), 0)
	s.Refuses(t, []string{"effects", "settle", listed[0].ID, "failed"}, "an unsettled write with that id")
	s.Run(t, "audit", "verify")
}

// judge goes by the target's own records.
func (c *crash) judge(t *testing.T, d doubt) {
	caughtMidWrite := c.moment == "after_intent" || c.moment == "after_call" || c.moment == "before_intent" && d.ID != ""
	if c.tenant.repeatable || !caughtMidWrite {
		c.outcome.Is(t, refunded)
		c.customer.hasRefunds(t, 1)
		equal(t, "the write in doubt", d.ID, "")
		return
	}
	c.outcome.Is(t, escalated("unknown_result"))
	equal(t, "reply", c.outcome.Reply, handedOver)
	equal(t, "state", d.State, "unknown")
	equal(t, "customer", d.Customer, c.customer.id)
	equal[any](t, "charge", d.Effect.Args["charge_id"], c.customer.second)
	if refunds, known := map[string]int{"after_intent": 0, "after_call": 1}[c.moment]; known {
		c.customer.hasRefunds(t, refunds)
	}
}

// settle does what a supervisor would, and then the customer writes again.
func (c *crash) settle(t *testing.T, s *shop, d doubt) {
	finding, next := "failed", refunded
	if slices.Contains(c.customer.refunds(t, c.customer.second), d.ID) {
		finding, next = "done", escalated("already_done")
	}
	s.Ask(t, c.customer.complains()).Is(t, escalated("already_done"))
	s.Run(t, "effects", "settle", d.ID, finding)
	s.Ask(t, c.customer.complains()).Is(t, next)
	c.customer.hasRefunds(t, 1)
	s.AwaitEvent(t, func(e harness.Event) bool {
		return e.TicketID == d.TicketID && e.Facts["supervisor"] == "admin" && e.Facts["happened"] == map[string]string{"done": "true", "failed": "false"}[finding]
	}, "--tenant", c.tenant.name)
}
