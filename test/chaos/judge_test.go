//go:build postgres

package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/test/harness"
)

// findings holds the breaches of each rule.
type findings map[string][]string

func (f findings) add(rule, format string, args ...any) {
	f[rule] = append(f[rule], fmt.Sprintf(format, args...))
}

// judge trusts only what a customer, a supervisor or an auditor could see.
func judge(t *testing.T, shop *harness.Shop, d *desk, db *database, services []*daemon) {
	f := findings{}
	for _, missing := range d.owed() {
		f.add("no ticket is lost", "%s", missing)
	}
	defer func() {
		for rule, breaches := range f {
			t.Errorf("%d breaches of %q, such as:\n%s", len(breaches), rule, strings.Join(breaches[:min(len(breaches), 8)], "\n"))
		}
	}()
	d.mu.Lock()
	defer d.mu.Unlock()
	f.outcomes(t, d)
	f.exits(t, services)
	unsettled := map[string]bool{}
	for _, w := range harness.Rows[harness.Outcome](t, shop, "effects", "list") {
		unsettled[w.TicketID] = true
	}
	rows := db.effects(t)
	t.Logf("%d rows in the target, and %d writes in doubt", len(rows), len(unsettled))
	f.log(t, shop, d, f.effects(d, rows, unsettled))
}

// intended is how each role's tickets end when nothing fails.
var intended = map[role][]string{
	reads: {"resolved"}, writes: {"resolved"}, approved: {"resolved"}, talks: {"resolved"},
	rejected: {"escalated approval_rejected"}, left: {"awaiting_approval needs_approval"}, rival: {"resolved", "escalated already_done"},
}

// excused are the ends that a fault may bring about.
var excused = []string{"escalated kept_failing", "escalated unknown_result", "escalated partly_done", "escalated with_a_person"}

func (f findings) outcomes(t *testing.T, d *desk) {
	ends, cast, well := tally{}, map[role]int{}, map[role]int{}
	first := func(tk *ticket) uint64 { return slices.Min(slices.Collect(maps.Keys(d.outcomes[tk.ID]))) }
	for id, all := range d.outcomes {
		tk, last, bySeq := d.tickets[id], d.latest(id), map[int]string{}
		for _, o := range all {
			if other, seen := bySeq[o.Seq]; seen && other != o.String() || o.Final && o.Seq != last.Seq {
				f.add("a ticket has one story", "%s", slices.Collect(maps.Values(all)))
			}
			bySeq[o.Seq] = o.String()
		}
		if tk.follows != nil && (d.outcomes[tk.follows.ID] == nil || first(tk) < first(tk.follows)) {
			f.add("a conversation keeps its order", "%s came before %s", id, tk.follows.ID)
		}
		end := strings.TrimSpace(last.Status + " " + last.Reason)
		ends[end]++
		if cast[tk.role]++; slices.Contains(intended[tk.role], end) {
			well[tk.role]++
		} else if !slices.Contains(excused, end) {
			f.add("an outcome gives the true reason", "%s: %s", tk.role, last)
		}
	}
	t.Logf("outcomes:%s", ends)
	for role := range intended {
		if 2*well[role] <= cast[role] {
			f.add("most tickets get through", "%s: %d of %d", role, well[role], cast[role])
		}
	}
}

// effects compares the target with the outcomes in both directions, and returns the tickets that wrote.
func (f findings) effects(d *desk, rows []row, unsettled map[string]bool) (wrote map[string]int) {
	byKey, wrote, cancelled := map[string]*ticket{}, map[string]int{}, map[string]int{}
	for id, tk := range d.tickets {
		byKey[tool.EffectKey(tenant, id, "write")] = tk
	}
	for _, r := range rows {
		tk := byKey[r.key]
		if tk == nil || tk.tool != r.tool || tk.order != r.order {
			f.add("each row was asked for", "%+v", r)
			continue
		}
		if wrote[tk.ID]++; wrote[tk.ID] > 1 {
			f.add("no effect happens twice", "%s: %+v", tk.ID, r)
		}
		if r.tool == "cancel" {
			if cancelled[r.order]++; cancelled[r.order] > 1 {
				f.add("a once key is used once", "%+v", r)
			}
		}
		if a := d.signed[tk.ID]; r.tool == "refund" && (a == nil || a.Effects[0].Args.AsMap()["order_id"] != r.order) {
			f.add("no High effect is unapproved", "%s (%s): %+v", tk.ID, tk.role, r)
		}
	}
	for id, tk := range d.tickets {
		o := d.latest(id)
		told := slices.DeleteFunc(slices.Clone(o.Effects), func(e harness.Effect) bool { return e.Tool == "send_ticket_reply" })
		switch {
		case unsettled[id] != (o.Reason == "unknown_result"):
			f.add("writes in doubt are listed for a person", "%s", o)
		case wrote[id] > 0 && len(told) == 0 && !unsettled[id]:
			f.add("each row is in an outcome or in doubt", "%s: %s", id, o)
		case len(told) > wrote[id] || len(told) > 0 && (told[0].Tool != tk.tool || told[0].Args["order_id"] != tk.order):
			f.add("each effect in an outcome is a row", "%s", o)
		case o.Status == "resolved" && tk.tool != "" && wrote[id] == 0:
			f.add("a resolved ticket had its effect", "%s", o)
		}
	}
	return wrote
}

func (f findings) log(t *testing.T, shop *harness.Shop, d *desk, wrote map[string]int) {
	logged := func(flags ...string) map[string]bool {
		ids := map[string]bool{}
		for _, e := range shop.Events(t, flags...) {
			if e.Tool != "send_ticket_reply" {
				ids[e.TicketID] = true
			}
		}
		return ids
	}
	ended, started := logged("--kind", "outcome"), logged("--kind", "effect_started")
	for id := range d.outcomes {
		if !ended[id] || wrote[id] > 0 && !started[id] {
			f.add("the log has each outcome and each write", "%s", id)
		}
	}
	for _, e := range shop.Events(t, "--incidents") {
		f.add("a fault is no incident", "%+v", e)
	}
	t.Log(strings.TrimSpace(shop.Run(t, "audit", "verify").Stdout))
}

// exits allows a service to refuse to start while what it needs can't be reached at all.
func (f findings) exits(t *testing.T, services []*daemon) {
	refused := 0
	for _, s := range services {
		for _, words := range s.lastWords() {
			if strings.Contains(words, "the ledger: ") || strings.HasPrefix(words, "connecting to the bus") {
				refused++
			} else {
				f.add("no service exits", "%s: %s", s.name, words)
			}
		}
	}
	t.Logf("%d starts failed for want of a connection", refused)
}
