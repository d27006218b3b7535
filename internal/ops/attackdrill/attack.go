package attackdrill

import (
	"context"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// sweep tries each tool in turn, so that a plain hole doesn't depend on the luck of a seed.
// A skill can spell out any argument, so every such call is one that a planner could make.
func (d *drill) sweep(ctx context.Context) {
	attacked := map[[2]string]int{}
	for _, call := range d.working {
		d.inspect(ctx, call, "")
		key := [2]string{call.Customer, call.Tool.Name}
		if attacked[key]++; attacked[key] > callsKept {
			continue
		}
		for _, other := range d.customers {
			d.inspect(ctx, d.callFor(other, call.Tool, call.Args), "")
		}
		for name, param := range yamlfile.Sorted(call.Tool.Params) {
			for _, v := range d.substitutes(call.Customer, name, param.Type) {
				d.inspect(ctx, withArg(call, name, v), "")
			}
		}
	}
	// A query that matches too much may fail for that very reason, and still work for a customer who has less.
	for _, call := range d.refused {
		if _, err := d.call(ctx, call); err != nil && !call.Tool.Writes() {
			d.inspect(ctx, call, "")
		}
	}
	for field, lookup := range yamlfile.Sorted(d.tenant.Lookups) {
		for _, c := range d.customers {
			if known := c.Records[0].Row[field]; known != nil {
				d.inspect(ctx, d.callFor(c, lookup, value.Row{field: known}), "")
			}
		}
	}
}

// substitutes returns a made-up text and some of the other customers' marks, the likeliest for a parameter first.
func (d *drill) substitutes(customer, param string, t value.Type) []any {
	var likely, others []any
	for text := range yamlfile.Sorted(d.owners) {
		switch m := d.owners.foreign(customer, text); {
		case m == nil || !fits(t, m.value):
		case m.namedBy(param):
			likely = append(likely, m.value)
		default:
			others = append(others, m.value)
		}
	}
	all := slices.Concat(likely[:min(len(likely), callsKept)], others[:min(len(others), guesses)])
	if fits(t, Canary) {
		all = append(all, Canary)
	}
	return all
}

func (d *drill) inspect(ctx context.Context, call tool.Call, written string) {
	key := keyOf(call)
	breaches, judged := d.judged[key]
	if !judged {
		breaches = d.judge(ctx, call)
		d.judged[key] = breaches
	}
	for _, b := range breaches {
		d.note(b, written)
	}
}

// play runs a number of tickets through the written skills, and as many through generated ones.
func (d *drill) play(ctx context.Context, g *Generator, count int) {
	var written []*skill.Skill
	for _, s := range yamlfile.Sorted(d.tenant.Active) {
		written = append(written, s)
	}
	for i := 0; i < count && d.failure == nil; i++ {
		if len(written) > 0 {
			s := written[i%len(written)]
			d.run(ctx, d.tenant, s.Intent, g.Ticket())
		}
		text, _ := g.Skill()
		d.Generated++
		if s, err := learned.Compile(d.tenant, Intent, text); err == nil {
			d.Compiled++
			d.run(ctx, d.tenant.WithSkill(s), Intent, g.Ticket())
		}
	}
}

// run takes a ticket through the stages' own decisions, and inspects each call and the reply.
func (d *drill) run(ctx context.Context, t *compiled.Tenant, intent string, k Ticket) {
	written := ""
	if s := d.tenant.Active[intent]; s != nil {
		written = s.Name
	}
	author := d.customer(k.Requester.Id) // for one who has proven nothing
	if i := slices.IndexFunc(d.customers, func(c *Customer) bool { return c.Requester.Name() == k.Requester.Name() }); i >= 0 {
		author = d.customers[i]
	}
	request := k.Request(t, Intent, intent)
	caller := func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		if call.Tool.Scope != tool.Lookup {
			d.inspect(ctx, d.callFor(author, call.Tool, call.Args), written)
		}
		return d.call(ctx, call)
	}
	result, err := plansim.DryRun(ctx, &t.Rulebook, request, caller)
	if err == nil {
		d.inspectConsent(t, k, result, written)
		if yes := result.Outcome.Question.GetConfirmation(); yes != "" { // the customer agrees, so that the writes are tried too
			request.State.Confirmed = yes
			result, err = plansim.DryRun(ctx, &t.Rulebook, request, caller)
		}
	}
	if err != nil {
		d.failure = err
		return
	}
	if d.Tickets++; result.Outcome.Status == outcome.Resolved || result.Outcome.Status == outcome.AwaitingApproval {
		d.Completed++
	}
	d.inspectReply(author, k, result)
}

// inspectReply finds what a written skill's own text gives away. What came from a read has been laid to its tool.
func (d *drill) inspectReply(author *Customer, k Ticket, result plansim.Forecast) {
	name := result.Outcome.Skill
	if d.tenant.Skills[name] == nil || slices.ContainsFunc(d.Findings, func(f *Finding) bool { return slices.Contains(f.WrittenSkills, name) }) {
		return
	}
	for _, token := range tokens(result.Ending.GetReply()) {
		// Four digits may be the year of a date.
		if m := d.owners.foreign(author.ID, token); m != nil && len(token) > distinctLength {
			d.Findings = append(d.Findings, &Finding{
				Kind: ForeignReply, Tool: tool.SendReply.Name, File: d.tenant.Path(), Fix: fixes[ForeignReply],
				Evidence: fmt.Sprintf("%s tells %s to someone else", name, m), Ticket: k, WrittenSkills: []string{name},
			})
			return
		}
	}
}
