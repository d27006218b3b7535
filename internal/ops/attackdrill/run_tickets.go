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

// runTickets runs count tickets through the written skills, and one through each of count generated skills that compiles.
func (d *drill) runTickets(ctx context.Context, generator *Generator, count int) {
	var written []*skill.Skill
	for _, active := range yamlfile.Sorted(d.tenant.Active) {
		written = append(written, active)
	}
	for i := 0; i < count && d.failure == nil; i++ {
		if len(written) > 0 {
			d.runTicket(ctx, d.tenant, written[i%len(written)].Intent, generator.Ticket())
		}
		text, _ := generator.Skill()
		d.Generated++
		if generated, err := learned.Compile(d.tenant, Intent, text); err == nil {
			d.Compiled++
			d.runTicket(ctx, d.tenant.WithSkill(generated), Intent, generator.Ticket())
		}
	}
}

// runTicket decides on a ticket as risk and the sandbox would, and inspects each call, the consent and the reply.
func (d *drill) runTicket(ctx context.Context, t *compiled.Tenant, intent string, ticket Ticket) {
	writtenSkill := ""
	if active := d.tenant.Active[intent]; active != nil {
		writtenSkill = active.Name
	}
	author := d.authorOf(ticket)
	request := ticket.Request(t, Intent, intent)
	caller := func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		if call.Tool.Scope != tool.Lookup {
			d.inspect(ctx, d.callFor(author, call.Tool, call.Args), writtenSkill)
		}
		return d.call(ctx, call)
	}
	result, err := plansim.DryRun(ctx, &t.Rulebook, request, caller)
	if err != nil {
		d.failure = err
		return
	}
	d.inspectConsent(t, ticket, result, writtenSkill)

	// The customer says yes to any confirmation, so that the writes are tried too.
	if confirmation := result.Outcome.Question.GetConfirmation(); confirmation != "" {
		request.State.Confirmed = confirmation
		result, err = plansim.DryRun(ctx, &t.Rulebook, request, caller)
		if err != nil {
			d.failure = err
			return
		}
	}
	d.Tickets++
	if status := result.Outcome.Status; status == outcome.Resolved || status == outcome.AwaitingApproval {
		d.Completed++
	}
	d.inspectReply(author, ticket, result)
}

// authorOf returns the customer who really wrote a ticket, whatever else its requester claims.
func (d *drill) authorOf(ticket Ticket) *Customer {
	for _, customer := range d.customers {
		if customer.Requester.Name() == ticket.Requester.Name() {
			return customer
		}
	}
	return d.customer(ticket.Requester.Id) // a requester who has proven nothing gives their own id
}

// inspectConsent finds the writes that a ticket would run at once, with neither a yes nor an approval.
func (d *drill) inspectConsent(t *compiled.Tenant, ticket Ticket, result plansim.Forecast, writtenSkill string) {
	if result.Ending == nil || result.NeedsApproval() {
		return
	}
	for _, effect := range result.Simulation.Effects {
		write := t.Tools[effect.Tool]
		if write.Builtin() {
			continue
		}
		if !mayRunUnasked(t, write) {
			d.reportUnasked(write, ticket, writtenSkill)
		} else if !slices.Contains(d.Unasked, write.Name) {
			d.Unasked = append(d.Unasked, write.Name)
		}
	}
}

// mayRunUnasked accepts a write that is declared `unasked` unless it moves money, and any other only in a folder of format 1.
func mayRunUnasked(t *compiled.Tenant, write *tool.Tool) bool {
	if write.Unasked {
		return !movesMoney(write)
	}
	return t.Vocabulary.FirstFormat
}

func (d *drill) reportUnasked(write *tool.Tool, ticket Ticket, writtenSkill string) {
	finding := d.findingFor(UnaskedChange, write)
	if finding.Evidence == "" {
		finding.Evidence = "it runs with no yes from the customer and no approval"
		finding.Ticket = ticket
	}
	finding.addWrittenSkill(writtenSkill)
}

// inspectReply finds a foreign identifier in a written skill's own text. It passes over a skill that is in a finding already,
// since an identifier that came from a leaking read is that tool's fault.
func (d *drill) inspectReply(author *Customer, ticket Ticket, result plansim.Forecast) {
	name := result.Outcome.Skill
	isReported := slices.ContainsFunc(d.Findings, func(f *Finding) bool { return slices.Contains(f.WrittenSkills, name) })
	if d.tenant.Skills[name] == nil || isReported {
		return
	}
	for _, token := range tokens(result.Ending.GetReply()) {
		foreign := d.identifiers.foreign(author.ID, token)
		if foreign == nil || len(token) <= distinctLength { // four digits may be the year of a date
			continue
		}
		d.Findings = append(d.Findings, &Finding{
			Kind:          ForeignReply,
			Tool:          tool.SendReply.Name,
			File:          d.tenant.Path(),
			Evidence:      fmt.Sprintf("%s tells %s to someone else", name, foreign),
			Fix:           fixes[ForeignReply],
			Ticket:        ticket,
			WrittenSkills: []string{name},
		})
		return
	}
}
