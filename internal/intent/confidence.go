package intent

import (
	"math"
	"slices"
)

const (
	// A text this familiar is as likely in scope as out of it.
	evenFamiliarity = 0.34
	// familiarityScale is the gain in familiarity that multiplies those odds by e.
	familiarityScale = 0.04
	// usualSharpness is what a tenant with too few examples to tell gets.
	usualSharpness = 14.0
	// priorStrength is how firmly: a few clean examples never err, and would
	// otherwise make every answer certain.
	priorStrength = 20.0
)

// evidence is what the model makes of one text.
type evidence struct {
	scores    []float64 // by label: about 1 on an intent's examples, and 0 on others'
	closeness float64   // to the nearest landmark: 1 on it, 0 as far as intents are apart
}

func (e evidence) top() float64 { return slices.Max(e.scores) }

func (e evidence) best() int { return slices.Index(e.scores, e.top()) }

func (e evidence) familiarity() float64 { return (e.top() + e.closeness) / 2 }

// inScope estimates the chance that the text has any of the intents.
func (e evidence) inScope() float64 {
	return 1 / (1 + math.Exp((evenFamiliarity-e.familiarity())/familiarityScale))
}

// share estimates the chance of one intent, given that the text has any.
func (e evidence) share(label int, sharpness float64) float64 {
	sum := 0.0
	for _, s := range e.scores {
		sum += math.Exp(sharpness * (s - e.scores[label]))
	}
	return 1 / sum
}

// mix returns e moved towards other by the given fraction.
func (e evidence) mix(other evidence, fraction float64) evidence {
	scores := make([]float64, len(e.scores))
	for i, s := range e.scores {
		scores[i] = s + fraction*(other.scores[i]-s)
	}
	return evidence{scores, e.closeness + fraction*(other.closeness-e.closeness)}
}

// calibrate finds the sharpness under which the trials' labels are likeliest.
func calibrate(trials []trial) float64 {
	// Any one label may be a mistake, which mustn't blunt all the rest.
	const mislabelled = 1e-4
	best, least := usualSharpness, math.Inf(1)
	for sharpness := 4.0; sharpness < 50; sharpness *= 1.1 {
		away := math.Log(sharpness / usualSharpness)
		loss := priorStrength * away * away
		for _, t := range trials {
			loss -= math.Log(mislabelled + evidence{scores: t.scores}.share(t.label, sharpness))
		}
		if loss < least {
			best, least = sharpness, loss
		}
	}
	return best
}
