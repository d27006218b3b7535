package skill

import (
	"context"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// fillSlots binds `slots` to a value for each need. It ends the run with a question at the first need that it can't fill.
func (r *run) fillSlots(ctx context.Context) (over bool, err error) {
	slots := value.Row{}
	for _, n := range r.skill.needs {
		given := r.in.State.GetUntrustedSlots()[n.name].GetValues()
		if n.metBy(given) {
			if err := n.fill(slots, given); err != nil {
				return true, outcome.Stopf(outcome.StepFailed, "slot %s: %v", n.name, err)
			}
			continue
		}
		candidates, err := r.listCandidates(ctx, n)
		if err != nil {
			return true, err
		}
		if len(given) > 0 || len(candidates) != 1 {
			return true, r.askFor(ctx, n, candidates)
		}
		// The customer gave no value and has only one, such as a single order.
		slots[n.name] = candidates[0]["id"]
		r.inferred = append(r.inferred, candidates[0])
	}
	r.vars.Set("slots", slots)
	return false, nil
}

// listCandidates returns the customer's own possible values for a need, or nil if the need names no tool for those.
func (r *run) listCandidates(ctx context.Context, n need) ([]value.Row, error) {
	if n.candidates == nil {
		return nil, nil
	}
	candidates, err := r.call(ctx, "needs."+n.name, n.candidates, nil)
	if err != nil {
		return nil, err
	}
	if len(candidates) == 0 {
		return nil, outcome.Stopf(outcome.NotMet, "%s found no %s", n.candidates.Name, n.name)
	}
	return candidates, nil
}

// metBy reports whether what the customer gave leaves nothing to ask.
func (n need) metBy(given []string) bool {
	switch {
	case len(given) == 0:
		return n.optional
	case n.slot.Type.IsList():
		return len(given) <= limit.SlotItems
	default:
		return len(given) == 1
	}
}

// fill sets the slot from values that meet the need. An optional slot without a value stays absent, or is an empty list.
func (n need) fill(slots value.Row, given []string) error {
	if n.slot.Type.IsList() {
		items := make([]any, len(given))
		for i, text := range given {
			item, err := n.slot.Type.Item().Parse(text)
			if err != nil {
				return err
			}
			items[i] = item
		}
		slots[n.name] = items
		return nil
	}
	if len(given) == 0 {
		return nil
	}
	v, err := n.slot.Type.Parse(given[0])
	if err != nil {
		return err
	}
	slots[n.name] = v
	return nil
}
