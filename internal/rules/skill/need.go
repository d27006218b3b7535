package skill

import (
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/value"
)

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

// fill sets the slot from values that meet the need.
func (n need) fill(slots value.Row, given []string) (err error) {
	if !n.slot.Type.IsList() {
		if len(given) > 0 {
			slots[n.name], err = n.slot.Type.Parse(given[0])
		}
		return err
	}
	items := make([]any, len(given))
	for i := 0; i < len(given) && err == nil; i++ {
		items[i], err = n.slot.Type.Item().Parse(given[i])
	}
	slots[n.name] = items
	return err
}
