package intent

import (
	"context"
	"slices"
)

const (
	// A refusal that scores this much names something that the tenant does.
	refusedScore = 0.45
	// A stem in this share of an intent's examples is what the intent is about,
	// and negatives in this share make them its normal way of speaking.
	commonShare = 0.2
)

// A stance is what an intent's own examples do with negatives.
type stance struct {
	// refused is what they refuse. "I don't want this order" asks for a
	// cancellation, if an example says so.
	refused []point
	// affirmed holds the stems that they use often and never deny.
	affirmed map[string]bool
}

func (c *Classifier) learnStances(ctx context.Context, examples []ticket, labels []int) error {
	groups := make([][]ticket, len(c.intents))
	var refused []string
	var owners []int
	for i, t := range examples {
		groups[labels[i]] = append(groups[labels[i]], t)
		for _, what := range t.refused {
			refused, owners = append(refused, what), append(owners, labels[i])
		}
	}
	for _, group := range groups {
		c.stances = append(c.stances, stance{affirmed: affirmed(group)})
	}
	points, err := c.space.points(ctx, clausesOf(refused...))
	for i, p := range points {
		c.stances[owners[i]].refused = append(c.stances[owners[i]].refused, p)
	}
	return err
}

// affirmed finds no stems for an intent that reports what didn't happen: there,
// "not delivered" and "no delivery" say the same as "delivery?".
func affirmed(examples []ticket) map[string]bool {
	counts, negative := map[string]int{}, 0
	var denied []string
	for _, t := range examples {
		var stems []string
		for _, w := range t.body().words {
			stems = append(stems, stem(w))
		}
		slices.Sort(stems)
		for _, s := range slices.Compact(stems) {
			counts[s]++
		}
		denied = append(denied, t.denied...)
		negative += min(len(t.denied), 1)
	}
	common := max(2, commonShare*float64(len(examples)))
	if float64(negative) >= common {
		return nil
	}
	stems := map[string]bool{}
	for s, n := range counts {
		if float64(n) >= common && len(s) == stemBytes && !slices.Contains(denied, s) {
			stems[s] = true
		}
	}
	return stems
}

// negated reports whether the ticket takes its request back, denies what its
// intent is about, or refuses something that the intent's examples don't.
func (c *Classifier) negated(r reading, label int) bool {
	own := c.stances[label]
	if r.withdrawn || anyIn(r.denied, own.affirmed) {
		return true
	}
	return slices.ContainsFunc(r.refusals, func(p refusedPart) bool {
		if p.top() < refusedScore && (p.best() != label || p.closeness < minCloseness) {
			return false
		}
		return !slices.ContainsFunc(own.refused, func(usual point) bool {
			return 1-(1-usual.similarity(p.point))/c.model.spread >= p.closeness
		})
	})
}
