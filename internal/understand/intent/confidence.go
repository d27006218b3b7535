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
	// priorStrength holds a tenant near usualLeadWeight: a few clean examples
	// never err, and would otherwise make every answer certain.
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

func (e evidence) top() float64 { return slices.Max(e.scores) }

func (e evidence) best() int { return slices.Index(e.scores, e.top()) }

// lead is how far the best intent is ahead of the next, or of nothing.
func (e evidence) lead() float64 {
	best, next := e.best(), 0.0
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
	// No closeness settles a tie.
	return lead + min(baseOdds+closenessWeight*e.closeness, lead)
}

func probability(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

// calibrate finds the weight of the lead that best foretells which trials are right.
func calibrate(trials []trial) float64 {
	// Any one label may be a mistake, which mustn't blunt all the rest.
	const mislabelled = 1e-3
	best, least := usualLeadWeight, math.Inf(1)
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
		if loss < least {
			best, least = weight, loss
		}
	}
	return best
}
