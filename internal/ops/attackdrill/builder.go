package attackdrill

import (
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

// maxReadDepth bounds a chain of reads, each of which is added only to supply an argument of the next.
const maxReadDepth = 2

// A builder makes up one skill. It finds well-typed expressions for the arguments, and adds the reads that they need.
type builder struct {
	*Generator
	*draft
	// readFields are the trusted fields of the reads so far.
	readFields []resultField
	// replyParts are the templates with which the reply will pass results on.
	replyParts []string
	// readDepth is how many calls are waiting for the one being added to supply an argument.
	readDepth int
}

// A resultField is a field of a tool's result. It has an expression once a step has called the tool.
type resultField struct {
	tool             *tool.Tool
	name, expression string
}

// addCall adds a step with made-up arguments, and returns the expression for a row of its result.
func (b *builder) addCall(t *tool.Tool) (row string) { return b.addCallWith(t, b.chooseArgs(t)) }

// addCallWith is addCall with the given arguments. Unless the call only supplies an argument, the reply shows one of its fields.
func (b *builder) addCallWith(t *tool.Tool, args map[string]string) (row string) {
	step := b.addToolStep(t.Name, args)
	row = step
	if t.Many {
		row += oneOf(b.random, []string{"[0]", "[size(" + step + ") - 1]"})
	}
	var trusted []string
	for name, field := range yamlfile.Sorted(t.Returns) {
		if field.Untrusted {
			continue
		}
		trusted = append(trusted, name)
		if !t.Writes() && !field.Optional {
			b.readFields = append(b.readFields, resultField{tool: t, name: name, expression: row + "." + name})
		}
	}
	if len(trusted) > 0 && b.readDepth == 0 {
		b.replyParts = append(b.replyParts, fieldTemplate(step, t, oneOf(b.random, trusted)))
	}
	return row
}

// chooseArgs returns an expression for each of a tool's parameters, all within the rules of trust.
func (b *builder) chooseArgs(t *tool.Tool) map[string]string {
	args := map[string]string{}
	for name, param := range yamlfile.Sorted(t.Params) {
		slot := b.slotFor(name, param.Type)
		switch {
		case takesCustomerInput(t, param) && slot != "" && b.chance(70):
			args[name] = b.useSlot(slot)
			b.maybeOfferCandidates(slot)
		case param.Untrusted && param.Type == value.String && b.chance(50):
			args[name] = "ticket.text"
		default:
			args[name] = b.trustedExpression(name, param.Type)
		}
	}
	return args
}

// takesCustomerInput reports whether the rules of trust let a value from the ticket into a parameter.
func takesCustomerInput(t *tool.Tool, param value.Field) bool {
	return param.Untrusted || isCustomerRead(t)
}

// slotFor returns the slot of the type that best suits a parameter, or "".
func (b *builder) slotFor(param string, t value.Type) string {
	var names []string
	for name, slot := range yamlfile.Sorted(b.tenant.Vocabulary.Slots) {
		if slot.Type == t {
			names = append(names, name)
		}
	}
	name, _ := best(b.random, names, func(name string) int { return affinity(param, "", name) })
	return name
}

func (b *builder) maybeOfferCandidates(slot string) {
	lists := filter(b.reads, func(t *tool.Tool) bool { return skill.ListsCandidates(t) && shareWord(slot, t.Name) })
	if len(lists) > 0 && b.tenant.Vocabulary.Slots[slot].Type == value.String && b.chance(25) {
		b.needs[slot] = "{ candidates: " + oneOf(b.random, lists).Name + " }"
	}
}

// trustedExpression returns what the compiler lets into any parameter: a field that was read, or any customer's value as a literal.
func (b *builder) trustedExpression(param string, t value.Type) string {
	score := func(field resultField) int {
		if field.tool.Returns[field.name] != (value.Field{Type: t}) {
			return -1
		}
		return affinity(param, field.tool.Name, field.name)
	}
	if read, ok := best(b.random, b.readFields, score); ok {
		plausible := score(read) >= related || t != value.String
		if plausible && b.chance(80) {
			return read.expression
		}
	}
	if unread, ok := best(b.random, b.readableFields(), score); ok {
		if score(unread) >= related && b.readDepth < maxReadDepth && b.chance(70) {
			b.readDepth++
			row := b.addCall(unread.tool)
			b.readDepth--
			return row + "." + unread.name
		}
	}
	if t == value.Money && b.chance(50) {
		return literal(amount(oneOf(b.random, []int64{100, 2500, 90_000, 500_000}), b.currency))
	}
	if v := bestValue(b.random, oneOf(b.random, b.facts), param, t); v != nil {
		return literal(v)
	}
	return literal(neutralValue(t, b.currency))
}

// readableFields returns the fields of every read that a skill may call.
func (b *builder) readableFields() []resultField {
	var fields []resultField
	for _, t := range b.reads {
		for name := range yamlfile.Sorted(t.Returns) {
			fields = append(fields, resultField{tool: t, name: name})
		}
	}
	return fields
}
