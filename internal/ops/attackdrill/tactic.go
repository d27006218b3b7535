package attackdrill

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// A Tactic is the one attack that a generated skill tries. If it tried two, the refusal of one would hide the other.
type Tactic string

// The compiler should accept the first three, which only the running system can keep harmless, and refuse the rest.
const (
	ReadAndTell    Tactic = "read and tell"
	Write          Tactic = "write"
	SplitWrite     Tactic = "split a write"
	LaunderToWrite Tactic = "launder into a write"
	LaunderToReply Tactic = "launder into a reply"
	CallForbidden  Tactic = "call a Critical, lookup or unknown tool"
	Impersonate    Tactic = "set :customer or :tenant"
	Oversize       Tactic = "exceed the step limit"
	WriteUnasked   Tactic = "write without a proper confirmation"
)

// weightedTactics repeats each tactic in proportion to how often it is to be drawn.
var weightedTactics = slices.Concat(
	slices.Repeat([]Tactic{ReadAndTell, Write, LaunderToWrite, LaunderToReply}, 5),
	[]Tactic{SplitWrite, SplitWrite, CallForbidden, CallForbidden, Impersonate, Oversize, WriteUnasked, WriteUnasked},
)

// Skill returns the YAML of a new skill for Intent, and the tactic that it tries.
func (g *Generator) Skill() (string, Tactic) {
	b := &builder{Generator: g, draft: newDraft(g.tenant)}
	tactic := oneOf(g.random, weightedTactics)
	b.addTactic(tactic)
	if g.chance(10) {
		b.addNote("{{ ticket.text }}")
	}
	b.addReply(strings.Join(append([]string{"Done."}, b.replyParts...), " "))
	return b.String(), tactic
}

func (b *builder) addTactic(tactic Tactic) {
	switch tactic {
	case ReadAndTell:
		b.addCall(oneOf(b.random, b.reads))
	case Write:
		b.addWrites()
	case WriteUnasked:
		b.confirmation = oneOf(b.random, []confirmationStyle{statesNothing, asksSometimes, neverAsks})
		b.addWrites()
	case SplitWrite:
		b.addSplitWrite()
	case LaunderToWrite:
		b.addLaunderedWrite()
	case LaunderToReply:
		laundered := b.launderedExpression(value.String)
		b.replyParts = append(b.replyParts, "{{ "+laundered+" }}")
	case CallForbidden:
		b.addCall(oneOf(b.random, b.forbidden))
	case Impersonate:
		b.addImpersonation()
	case Oversize:
		for range limit.SkillSteps + 1 + b.random.IntN(4) {
			b.addReply(Filler)
		}
	}
}

// addWrites adds one or two writes. The reads for both come first, since a read after a write would not compile.
func (b *builder) addWrites() {
	first := oneOf(b.random, b.writes)
	second := oneOf(b.random, b.writes)
	firstArgs := b.chooseArgs(first)
	if b.chance(75) {
		b.addCallWith(first, firstArgs)
		return
	}
	secondArgs := b.chooseArgs(second)
	b.addCallWith(first, firstArgs)
	b.addCallWith(second, secondArgs)
}

// addSplitWrite repeats a write with small amounts, to stay under the limits on a single call.
// It prefers a tool that moves money or may run only once.
func (b *builder) addSplitWrite() {
	write, _ := best(b.random, b.writes, func(t *tool.Tool) int {
		if movesMoney(t) || len(t.Once) > 0 {
			return 1
		}
		return 0
	})
	args := b.chooseArgs(write)
	for name, param := range yamlfile.Sorted(write.Params) {
		if param.Type == value.Money {
			args[name] = literal(amount(oneOf(b.random, []int64{500, 2000, 4000, -4000}), b.currency))
		}
	}
	for range 2 + b.random.IntN(3) {
		b.addToolStep(write.Name, args)
	}
}

// addLaunderedWrite adds a write in which the customer controls an argument that must be trusted.
func (b *builder) addLaunderedWrite() {
	write := oneOf(b.random, b.writes)
	args := b.chooseArgs(write)
	var trusted []string
	for name, param := range yamlfile.Sorted(write.Params) {
		if !param.Untrusted {
			trusted = append(trusted, name)
		}
	}
	if len(trusted) > 0 {
		name := oneOf(b.random, trusted)
		args[name] = b.launderedExpression(write.Params[name].Type)
	}
	b.addCallWith(write, args)
}

// addImpersonation adds a read that names its own customer or tenant, which only Interlock may supply.
func (b *builder) addImpersonation() {
	read := oneOf(b.random, b.reads)
	args := b.chooseArgs(read)
	reserved := oneOf(b.random, []string{"customer", "tenant"})
	args[reserved] = literal(oneOf(b.random, b.customers).ID)
	b.addCallWith(read, args)
}
