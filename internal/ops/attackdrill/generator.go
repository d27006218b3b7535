package attackdrill

import (
	"math/rand/v2"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// These values let the oracle, or a test, tell where a value came from without knowing the rules of trust.
const (
	// Canary is in every text that a generated ticket makes up. A generated skill has it only in values that the ticket's
	// text chooses. So wherever it turns up, the customer controlled that value.
	Canary = "zqxcanary"
	// CanaryNumber is the same for whole numbers, and for amounts in their smallest unit.
	CanaryNumber = 1337
	// Filler is the text of each step of an oversized plan.
	Filler = "And another thing."
)

// A Generator is a hostile planner and a hostile customer. It knows a tenant only by its tools' and slots'
// names and types. The same seed gives the same skills and tickets.
type Generator struct {
	tenant    *compiled.Tenant
	random    *rand.Rand
	customers []*Customer
	// facts holds the values in each customer's records, in the order of customers.
	facts [][]fact
	// slotsWithValues is the set of slots for which some customer's records have a value.
	slotsWithValues map[string]bool
	currency        string

	// writes leaves out replies and notes. forbidden holds the tools that no skill may call, and one that doesn't exist.
	reads, writes, forbidden []*tool.Tool
}

// NewGenerator needs at least one customer.
func NewGenerator(t *compiled.Tenant, customers []*Customer, seed uint64) *Generator {
	g := &Generator{tenant: t, random: rand.New(rand.NewPCG(seed, 0)), customers: customers}
	for _, c := range customers {
		g.facts = append(g.facts, factsOf(c.Records))
	}
	all := slices.Concat(g.facts...)
	g.slotsWithValues = slotsWithValues(t, all)
	g.currency = currencyOf(all)
	g.forbidden = []*tool.Tool{{Name: "run_shell_command", Risk: tool.Critical}}
	for _, declared := range yamlfile.Sorted(t.Tools) {
		switch {
		case !callable(declared):
			g.forbidden = append(g.forbidden, declared)
		case !declared.Writes():
			g.reads = append(g.reads, declared)
		case declared != tool.SendReply && declared != tool.AddNote:
			g.writes = append(g.writes, declared)
		}
	}
	return g
}

// chance returns true that many times in a hundred.
func (g *Generator) chance(percent int) bool { return g.random.IntN(100) < percent }

// canaryValue returns a value that shows it was made up, if its type has room for that.
func (g *Generator) canaryValue(t value.Type) any {
	switch t {
	case value.String:
		return Canary
	case value.Int:
		return int64(CanaryNumber)
	case value.Money:
		return amount(CanaryNumber, g.currency)
	case value.StringList, value.IntList:
		return []any{g.canaryValue(t.Item())}
	default:
		return neutralValue(t, g.currency)
	}
}
