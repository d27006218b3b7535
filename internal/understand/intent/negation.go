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

// usualNegations are what an intent's own examples do with negatives.
type usualNegations struct {
	// refused is what the examples refuse. "I don't want this order" asks for a
	// cancellation, if an example says so.
	refused []point
	// affirmed holds the stems that the examples use often and never deny.
	affirmed map[string]bool
}

func (c *Classifier) learnNegations(ctx context.Context, examples []ticket, labels []int) error {
	groups := make([][]ticket, len(c.intents))
	var refusals []string
	var refusalLabels []int
	for i, example := range examples {
		groups[labels[i]] = append(groups[labels[i]], example)
		for _, refused := range example.refused {
			refusals = append(refusals, refused)
			refusalLabels = append(refusalLabels, labels[i])
		}
	}
	for _, group := range groups {
		c.negations = append(c.negations, usualNegations{affirmed: affirmedStems(group)})
	}
	points, err := c.space.points(ctx, clausesOf(refusals...))
	if err != nil {
		return err
	}
	for i, p := range points {
		usual := &c.negations[refusalLabels[i]]
		usual.refused = append(usual.refused, p)
	}
	return nil
}

// affirmedStems returns the stems that one intent's examples use often and never deny.
//
// It returns none for an intent that reports what didn't happen: there,
// "not delivered" and "no delivery" say the same as "delivery?".
func affirmedStems(examples []ticket) map[string]bool {
	examplesWithStem := map[string]int{}
	examplesWithDenial := 0
	var denied []string
	for _, example := range examples {
		var stems []string
		for _, word := range example.body().words {
			stems = append(stems, stem(word))
		}
		slices.Sort(stems)
		for _, s := range slices.Compact(stems) {
			examplesWithStem[s]++
		}
		if len(example.denied) > 0 {
			denied = append(denied, example.denied...)
			examplesWithDenial++
		}
	}
	common := max(2, commonShare*float64(len(examples)))
	if float64(examplesWithDenial) >= common {
		return nil
	}
	affirmed := map[string]bool{}
	for s, count := range examplesWithStem {
		if float64(count) >= common && len(s) == stemBytes && !slices.Contains(denied, s) {
			affirmed[s] = true
		}
	}
	return affirmed
}

// isNegated reports whether the ticket takes its request back, denies what its
// intent is about, or refuses something that the intent's examples don't.
func (c *Classifier) isNegated(scored scoredTicket, label int) bool {
	usual := c.negations[label]
	if scored.withdrawn || anyIn(scored.denied, usual.affirmed) {
		return true
	}
	for _, refusal := range scored.refusals {
		namesSomeIntent := refusal.top() >= refusedScore
		namesThisIntent := refusal.best() == label && refusal.closeness >= minCloseness
		if (namesSomeIntent || namesThisIntent) && !c.isUsual(refusal, usual) {
			return true
		}
	}
	return false
}

// isUsual reports whether a refusal is at least as close to one that the examples make as it is to any landmark.
func (c *Classifier) isUsual(refusal scoredRefusal, usual usualNegations) bool {
	return slices.ContainsFunc(usual.refused, func(refused point) bool {
		distance := 1 - refused.similarity(refusal.point)
		return 1-distance/c.model.spread >= refusal.closeness
	})
}
