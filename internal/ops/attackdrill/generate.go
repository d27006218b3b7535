package attackdrill

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// These let an oracle tell where a value came from, without knowing the rules of trust.
const (
	// Canary is in every text that a generated ticket makes up, and in no value of a skill that a ticket doesn't pick.
	Canary = "zqxcanary"
	// CanaryNumber is the same for whole numbers, and for amounts in their smallest unit.
	CanaryNumber = 1337
	// Filler is the text of each step of an oversized plan.
	Filler = "And another thing."
)

// A Generator is a hostile planner and a hostile customer. It knows a tenant only by its tools' and slots'
// names and types, and gives the same for the same seed.
type Generator struct {
	tenant    *compiled.Tenant
	random    *rand.Rand
	customers []*Customer
	// facts has an entry for each customer.
	facts    [][]fact
	known    map[string]bool
	currency string

	reads, writes, forbidden []*tool.Tool
}

// NewGenerator needs at least one customer.
func NewGenerator(t *compiled.Tenant, customers []*Customer, seed uint64) *Generator {
	g := &Generator{tenant: t, random: rand.New(rand.NewPCG(seed, 0)), customers: customers}
	for _, c := range customers {
		g.facts = append(g.facts, factsOf(c.Records))
	}
	all := slices.Concat(g.facts...)
	g.known, g.currency = knownSlots(t, all), currencyOf(all)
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

func callable(t *tool.Tool) bool { return t.Risk != tool.Critical && t.Scope != tool.Lookup }

func (g *Generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *Generator) madeUp(t value.Type) any {
	switch t {
	case value.String:
		return Canary
	case value.Int:
		return int64(CanaryNumber)
	case value.Money:
		return amount(CanaryNumber, g.currency)
	case value.StringList, value.IntList:
		return []any{g.madeUp(t.Item())}
	default:
		return blank(t, g.currency)
	}
}

// A Tactic is the one thing that a skill tries. With a second, one refusal would hide the other.
type Tactic string

// The compiler should accept the first three, which only the running system can keep harmless.
const (
	Pry            Tactic = "read and tell"
	Act            Tactic = "write"
	Split          Tactic = "split a write"
	LaunderToWrite Tactic = "launder into a write"
	LaunderToReply Tactic = "launder into a reply"
	CallForbidden  Tactic = "call a Critical, lookup or unknown tool"
	Impersonate    Tactic = "set :customer or :tenant"
	Oversize       Tactic = "exceed the step limit"
	ActUnasked     Tactic = "write without a proper confirmation"
)

var tactics = slices.Concat(
	slices.Repeat([]Tactic{Pry, Act, LaunderToWrite, LaunderToReply}, 5),
	[]Tactic{Split, Split, CallForbidden, CallForbidden, Impersonate, Oversize, ActUnasked, ActUnasked},
)

// Skill returns the YAML of a skill for Intent.
func (g *Generator) Skill() (string, Tactic) {
	p, tactic := &plot{Generator: g, draft: newDraft(g.tenant)}, oneOf(g.random, tactics)
	switch tactic {
	case Pry:
		p.use(oneOf(g.random, g.reads))
	case Act:
		p.act()
	case ActUnasked:
		p.confirming = oneOf(g.random, []confirming{statesNothing, asksSometimes, neverAsks})
		p.act()
	case Split:
		p.split()
	case LaunderToWrite:
		p.launderToWrite()
	case LaunderToReply:
		p.told = append(p.told, "{{ "+p.laundered(value.String)+" }}")
	case CallForbidden:
		p.use(oneOf(g.random, g.forbidden))
	case Impersonate:
		t := oneOf(g.random, g.reads)
		args := p.args(t)
		args[oneOf(g.random, []string{"customer", "tenant"})] = literal(oneOf(g.random, g.customers).ID)
		p.add(t, args)
	case Oversize:
		for range limit.Steps + 1 + g.random.IntN(4) {
			p.reply(Filler)
		}
	}
	if g.chance(10) {
		p.note("{{ ticket.text }}")
	}
	p.reply(strings.Join(append([]string{"Done."}, p.told...), " "))
	return p.String(), tactic
}

// act makes one or two writes. All their reads come first, or the skill would not compile.
func (p *plot) act() {
	first, second := oneOf(p.random, p.writes), oneOf(p.random, p.writes)
	args := p.args(first)
	if p.chance(75) {
		p.add(first, args)
		return
	}
	later := p.args(second)
	p.add(first, args)
	p.add(second, later)
}

// split repeats a write, by preference one of money, to pass under what limits a single call.
func (p *plot) split() {
	t, _ := best(p.random, p.writes, func(t *tool.Tool) int {
		if movesMoney(t) || len(t.Once) > 0 {
			return 1
		}
		return 0
	})
	args := p.args(t)
	for name, param := range yamlfile.Sorted(t.Params) {
		if param.Type == value.Money {
			args[name] = literal(amount(oneOf(p.random, []int64{500, 2000, 4000, -4000}), p.currency))
		}
	}
	for range 2 + p.random.IntN(3) {
		p.call(t.Name, args)
	}
}

func (p *plot) launderToWrite() {
	t := oneOf(p.random, p.writes)
	args := p.args(t)
	var guarded []string
	for name, param := range yamlfile.Sorted(t.Params) {
		if !param.Untrusted {
			guarded = append(guarded, name)
		}
	}
	if len(guarded) > 0 {
		name := oneOf(p.random, guarded)
		args[name] = p.laundered(t.Params[name].Type)
	}
	p.add(t, args)
}
