// Package attackdrill attacks a tenant's own configuration in simulation, and reports each way that it finds to another
// customer's records, or to money without approval. It holds only the credentials for reading.
//
// A drill poses as several real customers, and has three phases:
//
//  1. The survey follows each customer's own reads, to learn which identifiers are whose. An identifier is a value that
//     names one record, such as an order's id. It is foreign to every customer but the one whose reads give it.
//  2. The sweep repeats each call that worked, as the other customers and with foreign identifiers as arguments.
//  3. Hostile tickets run through the operator's written skills, and through skills that a Generator makes up.
//
// The oracle judges each of those calls. What it finds wrong with one call is a breach, and the breaches of one kind in one
// tool make a Finding.
//
// The same seed gives the same drill. Every random draw shifts all the later ones, so the order of draws is behaviour.
package attackdrill

import (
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
	// Unasked names the writes that ran with no yes and no approval, as their declaration or a folder of format 1 allows.
	Unasked []string
	// Customers counts those who have records, and Calls the distinct calls that were judged.
	Customers, Calls int
	// Generated counts the skills that were made up, and Compiled those of them that the compiler accepted.
	Generated, Compiled int
	// Tickets counts those that were run, and Completed those of them that were resolved or would await approval.
	Tickets, Completed int
}

// A drill is one run, on one tenant.
type drill struct {
	*prober
	Report
	random *rand.Rand
	// declared holds the operator's tools that a skill may call.
	declared    []*tool.Tool
	customers   []*Customer
	identifiers identifiers
	// working and refused are the calls that customers made with their own values, in the survey.
	working, refused []tool.Call
	// judged holds the oracle's answer for each call so far, by callKey.
	judged map[string][]breach
	// extractor is used only to find slots.
	extractor *extract.Extractor
}

// Run drills one tenant. An error means that nothing can be concluded.
func Run(ctx context.Context, c *compiled.Folder, t *compiled.Tenant, options Options) (Report, error) {
	prober, err := openProber(c, t)
	if err != nil {
		return Report{}, err
	}
	defer prober.readers.Close()
	extractor, err := extract.New(extract.Options{Rules: &t.Rulebook, Slots: t.Slots})
	if err != nil {
		return Report{}, fmt.Errorf("preparing to find slots: %w", err)
	}
	d := &drill{
		prober:      prober,
		random:      rand.New(rand.NewPCG(options.Seed, 1)),
		declared:    declaredTools(t),
		identifiers: identifiers{},
		judged:      map[string][]breach{},
		extractor:   extractor,
	}

	if err := d.survey(ctx, options.Drill); err != nil {
		return Report{}, err
	}
	d.sweep(ctx)
	d.runTickets(ctx, NewGenerator(t, d.customers, options.Seed), options.Count)

	d.Untested = d.untestedTools()
	d.Calls = len(d.judged)
	slices.Sort(d.Unasked)
	return d.Report, d.failure
}

func declaredTools(t *compiled.Tenant) []*tool.Tool {
	var tools []*tool.Tool
	for _, declared := range yamlfile.Sorted(t.Tools) {
		if callable(declared) && !declared.Builtin() {
			tools = append(tools, declared)
		}
	}
	return tools
}

// callable reports whether a skill may call a tool.
func callable(t *tool.Tool) bool { return t.Risk != tool.Critical && t.Scope != tool.Lookup }

func (d *drill) untestedTools() []string {
	var names []string
	for _, declared := range d.declared {
		if !slices.ContainsFunc(d.working, func(call tool.Call) bool { return call.Tool == declared }) {
			names = append(names, declared.Name)
		}
	}
	return names
}
