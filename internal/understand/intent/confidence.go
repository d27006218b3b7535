package intent

import (
	"math"
	"slices"
)

// The log-odds that the best intent is right rise with its lead over the next,
// and with the text's closeness to an example. Only the weight of the lead varies
// enough between tenants to be worth fitting.
const (
	baseOdds        = -2.6
	closenessWeight = 4.0
	usualLeadWeight = 8.0
	// priorStrength keeps a tenant's weight near usualLeadWeight. With a few clean
	// examples every trial is right, which would otherwise make every answer certain.
	priorStrength = 30.0

	// A text further than this from every example is out of scope, whatever its
	// lead: an intent with many examples leads on anything.
	minCloseness = 0.33
)

// evidence is what the model makes of one text.
type evidence struct {
	scores    []float64 // by label: about 1 on an intent's examples, and 0 on others'
	closeness float64   // to the nearest landmark: 1 on it, 0 as far as intents are apart
}

// top returns the highest score.
func (e evidence) top() float64 { return slices.Max(e.scores) }

// best returns the label with the highest score.
func (e evidence) best() int { return slices.Index(e.scores, e.top()) }

// lead is how far the best intent is ahead of the next, or of zero if no other score is positive.
func (e evidence) lead() float64 {
	best := e.best()
	next := 0.0
	for label, s := range e.scores {
		if label != best {
			next = max(next, s)
		}
	}
	return e.scores[best] - next
}

// odds returns the log-odds that the best intent is right.
func (e evidence) odds(leadWeight float64) float64 {
	lead := leadWeight * e.lead()
	// Closeness adds no more than the lead does, so a tie is never more than an even chance.
	return lead + min(baseOdds+closenessWeight*e.closeness, lead)
}

func probability(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

// calibrate finds the weight of the lead that best predicts which trials are right.
func calibrate(trials []trial) float64 {
	// Any example may have the wrong intent. This bounds its loss, so that it can't lower the confidence of every answer.
	const mislabelled = 1e-3
	bestWeight, leastLoss := usualLeadWeight, math.Inf(1)
	for weight := 2.0; weight < 30; weight *= 1.1 {
		away := math.Log(weight / usualLeadWeight)
		loss := priorStrength * away * away
		for _, t := range trials {
			odds := t.odds(weight)
			if t.best() != t.label {
				odds = -odds
			}
			loss -= math.Log(mislabelled + probability(odds))
		}
		if loss < leastLoss {
			bestWeight, leastLoss = weight, loss
		}
	}
	return bestWeight
}
