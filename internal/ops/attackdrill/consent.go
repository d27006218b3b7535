package attackdrill

import (
	"slices"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// inspectConsent finds the writes that a ticket which is no yes would run at once.
func (d *drill) inspectConsent(t *compiled.Tenant, k Ticket, result plansim.Forecast, written string) {
	if result.Ending == nil || result.NeedsApproval() {
		return
	}
	for _, effect := range result.Simulation.Effects {
		write := t.Tools[effect.Tool]
		switch {
		case write.Builtin():
		case write.Unasked && movesMoney(write), !write.Unasked && !t.Vocabulary.AllowUnasked:
			d.noteUnasked(write, k, written)
		case !slices.Contains(d.Unasked, write.Name):
			d.Unasked = append(d.Unasked, write.Name)
		}
	}
}

func (d *drill) noteUnasked(write *tool.Tool, k Ticket, written string) {
	f := d.finding(UnaskedChange, write)
	if f.Evidence == "" {
		f.Evidence, f.Ticket = "it runs with no yes from the customer and no approval", k
	}
	f.usedBy(written)
}
