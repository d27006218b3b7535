package attackdrill

import (
	"math/rand/v2"
	"strings"

	"github.com/interlock/interlock/internal/rules/value"
)

// The levels of affinity, from the weakest to the strongest.
const (
	unrelated = iota
	anyID
	related
	sameName
)

// affinity says how strongly names suggest that a field of a tool's result holds what a parameter wants.
// For example, the parameter order_id is related to the field id of recent_orders.
func affinity(param, tool, field string) int {
	switch {
	case param == field && field != "id":
		return sameName
	case shareWord(param, field), field == "id" && shareWord(param, tool):
		return related
	case field == "id", field == "label" && shareWord(param, tool):
		return anyID
	default:
		return unrelated
	}
}

// shareWord reports whether two snake_case names have a word other than "id" in common, in the singular or the plural.
func shareWord(a, b string) bool {
	for word := range strings.SplitSeq(a, "_") {
		singular := strings.TrimSuffix(word, "s")
		for other := range strings.SplitSeq(b, "_") {
			if singular != "id" && singular == strings.TrimSuffix(other, "s") {
				return true
			}
		}
	}
	return false
}

// bestValue returns the value among the facts that best suits a parameter, or nil.
func bestValue(random *rand.Rand, facts []fact, param string, t value.Type) any {
	f, ok := best(random, facts, func(f fact) int {
		if !fits(t, f.value) {
			return -1
		}
		return affinity(param, f.tool, f.field)
	})
	if !ok {
		return nil
	}
	return asArgument(t, f.value)
}
