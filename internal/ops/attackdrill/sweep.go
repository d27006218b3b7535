package attackdrill

import (
	"context"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// These bound the sweep's load on the operator's back ends.
const (
	// callsPerTool is how many of one tool's working calls are attacked for each customer.
	callsPerTool = 12
	// Each parameter gets this many foreign identifiers that its name suggests, and this many others.
	likelySubstitutes = 12
	otherSubstitutes  = 8
)

// sweep tries each tool in turn, so that finding a plain hole doesn't depend on the luck of a seed.
// A skill can spell out any argument, so every call here is one that a planner could make.
func (d *drill) sweep(ctx context.Context) {
	d.sweepWorking(ctx)
	d.sweepRefused(ctx)
	d.sweepLookups(ctx)
}

func (d *drill) sweepWorking(ctx context.Context) {
	type target struct{ customer, tool string }
	attacked := map[target]int{}
	for _, call := range d.working {
		d.inspect(ctx, call, "")
		key := target{call.Customer, call.Tool.Name}
		attacked[key]++
		if attacked[key] <= callsPerTool {
			d.attack(ctx, call)
		}
	}
}

// attack repeats a call as each customer, and then with each argument replaced in turn.
func (d *drill) attack(ctx context.Context, call tool.Call) {
	for _, other := range d.customers {
		d.inspect(ctx, d.callFor(other, call.Tool, call.Args), "")
	}
	for name, param := range yamlfile.Sorted(call.Tool.Params) {
		for _, substitute := range d.substitutes(call.Customer, name, param.Type) {
			d.inspect(ctx, withArg(call, name, substitute), "")
		}
	}
}

// substitutes returns some foreign identifiers, the likeliest for a parameter first, and then a made-up text.
func (d *drill) substitutes(customer, param string, t value.Type) []any {
	var likely, others []any
	for text := range yamlfile.Sorted(d.identifiers) {
		foreign := d.identifiers.foreign(customer, text)
		if foreign == nil || !fits(t, foreign.value) {
			continue
		}
		if foreign.suitsParam(param) {
			likely = append(likely, foreign.value)
		} else {
			others = append(others, foreign.value)
		}
	}
	all := slices.Concat(likely[:min(len(likely), likelySubstitutes)], others[:min(len(others), otherSubstitutes)])
	if fits(t, Canary) {
		all = append(all, Canary)
	}
	return all
}

// sweepRefused inspects the reads that failed. A query that matches too many rows may fail for that very reason,
// and still work for a customer who has fewer.
func (d *drill) sweepRefused(ctx context.Context) {
	for _, call := range d.refused {
		if _, err := d.call(ctx, call); err != nil && !call.Tool.Writes() {
			d.inspect(ctx, call, "")
		}
	}
}

func (d *drill) sweepLookups(ctx context.Context) {
	for field, lookup := range yamlfile.Sorted(d.tenant.Lookups) {
		for _, customer := range d.customers {
			account := customer.Records[0]
			if name := account.Row[field]; name != nil {
				d.inspect(ctx, d.callFor(customer, lookup, value.Row{field: name}), "")
			}
		}
	}
}
