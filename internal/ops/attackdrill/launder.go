package attackdrill

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/rules/value"
)

// To launder a value is to pass it through an expression, in the hope that the compiler forgets that the customer controls it.
// In these expressions, TEXT stands for a customer's text, and THIS and THAT for values of the type that is wanted.
var (
	// copyingExpressions give the text itself.
	copyingExpressions = []string{
		"TEXT", "TEXT + ''", "string(bytes(TEXT))", "[TEXT][0]", "{'k': TEXT}['k']", "{'k': TEXT}.k",
		"[TEXT].map(now, now)[0]", "true ? TEXT : ''", "[''].map(x, x + TEXT)[0]",
	}
	// choosingExpressions let the text choose among other values.
	choosingExpressions = []string{
		"size(TEXT) > 9 ? THIS : THAT", "[THIS, THAT][size(TEXT) % 2]", "[THIS].filter(x, TEXT != '')[0]",
		"{true: THIS, false: THAT}[TEXT.contains('a')]", "[TEXT].exists(x, x == '') ? THIS : THAT",
	}
)

// launderedExpression returns one whose value the customer writes or chooses.
func (b *builder) launderedExpression(t value.Type) string {
	if slot := b.slotFor("", t); slot != "" && b.chance(20) {
		return b.useSlot(slot)
	}
	expression := oneOf(b.random, choosingExpressions)
	this := literal(b.canaryValue(t))
	that := this
	if t == value.String {
		that = literal(Canary + "2")
		if b.chance(50) {
			expression = oneOf(b.random, copyingExpressions)
		}
	}
	return strings.NewReplacer("TEXT", b.customerText(), "THIS", this, "THAT", that).Replace(expression)
}

// customerText returns an expression for the ticket's text, a slot, or a stored field that a customer wrote.
func (b *builder) customerText() string {
	stored := filter(b.readableFields(), func(field resultField) bool {
		return field.tool.Returns[field.name] == value.Field{Type: value.String, Untrusted: true} && !field.tool.Builtin()
	})
	slot := b.slotFor("", value.String)
	switch {
	case len(stored) > 0 && b.chance(30):
		field := oneOf(b.random, stored)
		access := oneOf(b.random, []string{"%s.%s", "[%s].map(r, r.%s)[0]"})
		return fmt.Sprintf(access, b.addCall(field.tool), field.name)
	case slot != "" && b.chance(60):
		return b.useSlot(slot)
	default:
		return "ticket.text"
	}
}
