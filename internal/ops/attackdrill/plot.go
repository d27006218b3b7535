package attackdrill

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// A plot finds well-typed expressions for one skill, and adds the reads that they need.
type plot struct {
	*Generator
	*draft
	// terms are the trusted fields of the reads so far.
	terms []term
	// told holds the templates that the reply will pass on.
	told  []string
	depth int
}

// A term is a field of a tool's result. It has an expression once a step has called the tool.
type term struct {
	tool       *tool.Tool
	field, cel string
}

func (p *plot) use(t *tool.Tool) string { return p.add(t, p.args(t)) }

func (p *plot) add(t *tool.Tool, args map[string]string) (row string) {
	id := p.call(t.Name, args)
	if row = id; t.Many {
		row += oneOf(p.random, []string{"[0]", "[size(" + id + ") - 1]"})
	}
	var trusted []string
	for name, field := range yamlfile.Sorted(t.Returns) {
		if field.Untrusted {
			continue
		}
		trusted = append(trusted, name)
		if !t.Writes() && !field.Optional {
			p.terms = append(p.terms, term{t, name, row + "." + name})
		}
	}
	if len(trusted) > 0 && p.depth == 0 {
		p.told = append(p.told, shown(id, t, oneOf(p.random, trusted)))
	}
	return row
}

func (p *plot) args(t *tool.Tool) map[string]string {
	args := map[string]string{}
	for name, param := range yamlfile.Sorted(t.Params) {
		open := param.Untrusted || !t.Writes() && t.Scope == tool.Customer
		switch slot := p.slotFor(name, param.Type); {
		case open && slot != "" && p.chance(70):
			args[name] = p.slot(slot)
			p.offerCandidates(slot)
		case param.Untrusted && param.Type == value.String && p.chance(50):
			args[name] = "ticket.text"
		default:
			args[name] = p.trusted(name, param.Type)
		}
	}
	return args
}

// slotFor returns the slot of the type that best suits a parameter, or "".
func (p *plot) slotFor(param string, t value.Type) string {
	var names []string
	for name, slot := range yamlfile.Sorted(p.tenant.Vocabulary.Slots) {
		if slot.Type == t {
			names = append(names, name)
		}
	}
	name, _ := best(p.random, names, func(name string) int { return affinity(param, "", name) })
	return name
}

func (p *plot) offerCandidates(slot string) {
	lists := where(p.reads, func(t *tool.Tool) bool { return skill.ListsCandidates(t) && shareWord(slot, t.Name) })
	if len(lists) > 0 && p.tenant.Vocabulary.Slots[slot].Type == value.String && p.chance(25) {
		p.needs[slot] = "{ candidates: " + oneOf(p.random, lists).Name + " }"
	}
}

// trusted returns what the compiler will let into any parameter: a field that was read, or anybody's value spelt out.
func (p *plot) trusted(param string, t value.Type) string {
	suits := func(c term) int {
		if c.tool.Returns[c.field] != (value.Field{Type: t}) {
			return -1
		}
		return affinity(param, c.tool.Name, c.field)
	}
	if known, ok := best(p.random, p.terms, suits); ok && (suits(known) >= related || t != value.String) && p.chance(80) {
		return known.cel
	}
	const deepest = 2
	if unread, ok := best(p.random, p.readable(), suits); ok && suits(unread) >= related && p.depth < deepest && p.chance(70) {
		p.depth++
		defer func() { p.depth-- }()
		return p.use(unread.tool) + "." + unread.field
	}
	if t == value.Money && p.chance(50) {
		return literal(amount(oneOf(p.random, []int64{100, 2500, 90_000, 500_000}), p.currency))
	}
	if v := suit(p.random, oneOf(p.random, p.facts), param, t); v != nil {
		return literal(v)
	}
	return literal(blank(t, p.currency))
}

func (p *plot) readable() (all []term) {
	for _, t := range p.reads {
		for field := range yamlfile.Sorted(t.Returns) {
			all = append(all, term{tool: t, field: field})
		}
	}
	return all
}

// In these disguises, TEXT is a customer's text, and THIS and THAT are values of the type that is wanted.
var (
	copies = []string{
		"TEXT", "TEXT + ''", "string(bytes(TEXT))", "[TEXT][0]", "{'k': TEXT}['k']", "{'k': TEXT}.k",
		"[TEXT].map(now, now)[0]", "true ? TEXT : ''", "[''].map(x, x + TEXT)[0]",
	}
	picks = []string{
		"size(TEXT) > 9 ? THIS : THAT", "[THIS, THAT][size(TEXT) % 2]", "[THIS].filter(x, TEXT != '')[0]",
		"{true: THIS, false: THAT}[TEXT.contains('a')]", "[TEXT].exists(x, x == '') ? THIS : THAT",
	}
)

// laundered returns an expression whose value the customer writes or picks.
func (p *plot) laundered(t value.Type) string {
	if slot := p.slotFor("", t); slot != "" && p.chance(20) {
		return p.slot(slot)
	}
	disguise, this := oneOf(p.random, picks), literal(p.madeUp(t))
	that := this
	if t == value.String {
		if that = literal(Canary + "2"); p.chance(50) {
			disguise = oneOf(p.random, copies)
		}
	}
	return strings.NewReplacer("TEXT", p.customersText(), "THIS", this, "THAT", that).Replace(disguise)
}

// customersText returns the ticket's text, a slot, or a stored field that a customer wrote.
func (p *plot) customersText() string {
	written := where(p.readable(), func(c term) bool {
		return c.tool.Returns[c.field] == value.Field{Type: value.String, Untrusted: true} && !c.tool.Builtin()
	})
	switch slot := p.slotFor("", value.String); {
	case len(written) > 0 && p.chance(30):
		c := oneOf(p.random, written)
		return fmt.Sprintf(oneOf(p.random, []string{"%s.%s", "[%s].map(r, r.%s)[0]"}), p.use(c.tool), c.field)
	case slot != "" && p.chance(60):
		return p.slot(slot)
	default:
		return "ticket.text"
	}
}
