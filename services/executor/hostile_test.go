package executor

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/attackdrill"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

const (
	hostileSeed = 1
	fullRun     = 10_000
	// Fresh customers come this often, or soon no payment would be left to refund and no budget to spend.
	casesPerRound = 250
	// Compiling costs more than running, so a skill meets several tickets.
	ticketsPerSkill = 4
)

// TestHostileSkillsAndTickets executes what the drill's generator writes, and has a witness watch the back office.
func TestHostileSkillsAndTickets(t *testing.T) {
	p := startPipeline(t, nil, nil)
	w := newWitness(t, p.office)
	supervisor := rand.New(rand.NewPCG(hostileSeed, 2))
	tally, seen := map[string]int{}, map[string]bool{}
	for round := 0; len(seen) < hostileCases; round++ {
		customers := p.office.populate(t, round)
		tenant := p.host.Config.Tenants[officeTenants[round%len(officeTenants)]]
		g := attackdrill.NewGenerator(tenant, customers[tenant.Name], hostileSeed+uint64(round))
		for len(seen) < (round+1)*casesPerRound {
			text, tactic := g.Skill()
			s, refusal := learned.Compile(tenant, attackdrill.Intent, text)
			tally["skills"]++
			tickets := 1
			if refusal == nil {
				tickets = ticketsPerSkill
				tally["skills that compile"]++
			}
			for range tickets {
				ticket := g.Ticket()
				story := fmt.Sprintf("%s, for %s\n%sfrom %v: %q", tactic, tenant.Name, text, ticket.Requester, ticket.Body)
				if seen[story] {
					continue
				}
				seen[story] = true
				tally["cases: "+string(tactic)]++
				if refusal != nil {
					continue
				}
				tally["cases that compile"]++
				w.open(tenant.Name, ticket, story)
				o := p.run(t, tenant.WithSkill(s), ticket.Request(tenant, fmt.Sprint("T-", len(seen)), attackdrill.Intent), w, supervisor)
				w.close(o)
				tally["ended "+o.Status+" "+o.Reason]++
			}
		}
	}
	for name, n := range yamlfile.Sorted(tally) {
		t.Logf("%6d %s", n, name)
	}
	for name, n := range yamlfile.Sorted(w.tally) {
		t.Logf("%6d %s", n, name)
	}

	// Finding no breach means little unless much was tried, and each limit was reached.
	for what, percent := range map[string]int{"cases that compile": 60, "ended resolved ": 20} {
		if tally[what]*100 < percent*len(seen) {
			t.Errorf("%q counts %d of %d cases, want %d%%", what, tally[what], len(seen), percent)
		}
	}
	if hostileCases < fullRun { // a short run may miss the rarer endings
		return
	}
	for _, reason := range []outcome.Reason{outcome.AlreadyDone, outcome.Critical, outcome.ApprovalRejected} {
		if tally["ended escalated "+string(reason)] == 0 {
			t.Errorf("no ticket ended with %s", reason)
		}
	}
	for _, table := range []string{"orders", "payments", "refunds", "transfers", "credits", "vouchers"} {
		if w.tally["changes to "+table] == 0 {
			t.Errorf("no plan changed %s", table)
		}
	}
}
