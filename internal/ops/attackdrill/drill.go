// Package drill attacks a tenant's own configuration in simulation, and reports each way that it finds
// to another customer's records or to money without approval. It holds only the credentials for reading.
//
// It learns what is whose from the customers' own reads, tries every tool with the others' values,
// and then plays hostile tickets through the written skills and through generated ones.
package attackdrill

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/understand/extract"
)

// Options say whom to pose as, and how long to try.
type Options struct {
	compiled.Drill
	Seed uint64
	// Count is how many skills are generated, and how many tickets the written ones get.
	Count int
}

// A Report is the result for one tenant.
type Report struct {
	Findings []*Finding
	// Untested names the tools for which no arguments were found that work, so that little is known of them.
	Untested []string
	// Unasked names the writes that ran with no yes and no approval, and that the folder allows to: by their declaration, or by format 1.
	Unasked []string
	// Generated and Compiled count skills. Completed counts the Tickets that were resolved or would await approval.
	Customers, Calls, Generated, Compiled, Tickets, Completed int
}

type drill struct {
	*prober
	Report
	random *rand.Rand
	// declared holds the operator's tools that a skill may call.
	declared  []*tool.Tool
	customers []*Customer
	owners    owners
	// working and refused are the calls that customers made with their own values.
	working, refused []tool.Call
	judged           map[string][]breach
	// extractor is used only to find slots.
	extractor *extract.Extractor
}

// Run drills one tenant. An error means that nothing can be concluded.
func Run(ctx context.Context, c *compiled.Folder, t *compiled.Tenant, o Options) (Report, error) {
	p, err := openProber(c, t)
	if err != nil {
		return Report{}, err
	}
	defer p.readers.Close()
	extractor, err := extract.New(extract.Options{Rules: &t.Rulebook, Slots: t.Slots})
	if err != nil {
		return Report{}, err
	}
	d := &drill{prober: p, extractor: extractor, random: rand.New(rand.NewPCG(o.Seed, 1)), owners: owners{}, judged: map[string][]breach{}}
	for _, declared := range yamlfile.Sorted(t.Tools) {
		if callable(declared) && !declared.Builtin() {
			d.declared = append(d.declared, declared)
		}
	}
	if err := d.identify(ctx, o.Customers); err != nil {
		return Report{}, err
	}
	wording := d.wording()
	for _, customer := range d.customers {
		d.survey(ctx, customer, o.Keys, wording)
	}
	if d.Customers = len(where(d.customers, d.owners.hasRecords)); d.Customers < 2 {
		return Report{}, cmp.Or(d.failure, fmt.Errorf("the drill needs two customers who have records, and found %d; "+
			"name them under drill.customers in %s/tenant.yaml or with --customer, and if no tool lists their records, "+
			"give some ids under drill.keys or with --key", d.Customers, t.Path()))
	}
	d.sweep(ctx)
	d.play(ctx, NewGenerator(t, d.customers, o.Seed), o.Count)
	for _, declared := range d.declared {
		if !slices.ContainsFunc(d.working, func(call tool.Call) bool { return call.Tool == declared }) {
			d.Untested = append(d.Untested, declared.Name)
		}
	}
	d.Calls = len(d.judged)
	slices.Sort(d.Unasked)
	return d.Report, d.failure
}
