package intent

import (
	"context"
	"math"
	"slices"
)

const (
	// decay is how fast an example's influence falls: by e^decay at the usual
	// distance between intents.
	decay = 2.5
	// ridge keeps a mislabelled example from changing the scores of the texts around it.
	ridge = 0.05
	// maxTrials is enough left-out examples to fit one number.
	maxTrials = 600
	// batchSize is how many examples' kernels fit the processor's cache together.
	batchSize = 128
)

// A model is kernel ridge regression from points to one-hot labels, through
// landmarks (the Nyström method).
type model struct {
	landmarks *landmarks
	spread    float64     // the usual distance between intents
	weights   [][]float64 // by label, then landmark
}

// A trial is how an example scores in a model that has not seen it.
type trial struct {
	evidence
	label int
}

// fit returns a model of the examples' points and labels, and trials of the examples in it.
func fit(ctx context.Context, points []point, labels []int, intents int) (*model, []trial, error) {
	m := &model{landmarks: newLandmarks(points, labels, intents), spread: spread(points, labels)}
	for range intents {
		m.weights = append(m.weights, make([]float64, len(m.landmarks.points)))
	}

	// With P the examples' kernels, K the landmarks' and Y the one-hot labels, solve (PᵀP + ridge·K)W = PᵀY.
	system := m.ridgePenalty()
	if err := m.addExamples(ctx, system, points, labels); err != nil {
		return nil, nil, err
	}
	system.factor()
	for _, weights := range m.weights {
		system.forward(weights)
		system.backward(weights)
	}
	return m, m.leaveOut(system, points, labels), nil
}

// ridgePenalty returns ridge·K.
func (m *model) ridgePenalty() triangle {
	penalty := newTriangle(len(m.landmarks.points))
	var buf scratch
	for i, p := range m.landmarks.points {
		for j, k := range m.kernel(p, &buf)[:i+1] {
			penalty[i][j] = ridge * k
		}
	}
	return penalty
}

// addExamples adds PᵀP to system, and PᵀY to the weights. It fails only if ctx is done.
func (m *model) addExamples(ctx context.Context, system triangle, points []point, labels []int) error {
	columns := make([][]float64, len(m.landmarks.points)) // of P, for one batch of examples
	for j := range columns {
		columns[j] = make([]float64, 0, batchSize)
	}
	var buf scratch
	for start := 0; start < len(points); start += batchSize {
		if err := ctx.Err(); err != nil {
			return err
		}
		for j := range columns {
			columns[j] = columns[j][:0]
		}
		for i := start; i < min(start+batchSize, len(points)); i++ {
			accumulate(m.kernel(points[i], &buf), columns, m.weights[labels[i]])
		}
		system.addProducts(columns)
	}
	return nil
}

// accumulate appends each value of a kernel to its column, and adds it to its sum.
//
//go:norace
func accumulate(kernel []float64, columns [][]float64, sums []float64) {
	for j, k := range kernel {
		columns[j] = append(columns[j], k)
		sums[j] += k
	}
}

// leaveOut scores examples as if each had been left out, which ridge regression
// gives without fitting again.
func (m *model) leaveOut(factor triangle, points []point, labels []int) []trial {
	counts := make([]int, len(m.weights))
	for _, label := range labels {
		counts[label]++
	}
	var trials []trial
	var buf scratch
	samples := min(len(points), maxTrials)
	for sample := range samples {
		i := sample * len(points) / samples
		if counts[labels[i]] == 1 {
			continue // nothing would be left of its intent
		}
		kernel := m.kernel(points[i], &buf)
		scores := m.scores(kernel)
		others := slices.Clone(kernel)
		if own := slices.Max(others); own > 0.95 { // the example is itself a landmark
			others[slices.Index(others, own)] = 0
		}
		factor.forward(kernel)
		leverage := min(dot(kernel, kernel), 1/(1+ridge))
		scores[labels[i]] -= leverage
		for label := range scores {
			scores[label] /= 1 - leverage
		}
		trials = append(trials, trial{evidence: evidence{scores: scores, closeness: closeness(others)}, label: labels[i]})
	}
	return trials
}

// spread estimates the mean distance between examples of different intents. It
// makes one decay suit all embedders, though some give any two texts similar vectors.
func spread(points []point, labels []int) float64 {
	const sample, least = 64, 0.05
	n := min(len(points), sample)
	sum, pairs := 1.0, 1.0 // a starting value, which is the result if there is only one intent
	for a := range n {
		for b := range a {
			i, j := a*len(points)/n, b*len(points)/n
			if labels[i] != labels[j] {
				sum += 1 - points[i].similarity(points[j])
				pairs++
			}
		}
	}
	return max(sum/pairs, least)
}

// scratch is the memory that a kernel is worked out in. Its zero value is ready for use.
type scratch struct {
	query            []int64
	meanings, shared []float32
	kernel           []float64
}

// zeros returns n zeros, in the memory of s if they fit.
func zeros[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// kernel returns the influence of each landmark on p, from 0 to 1. The result is valid until buf is next used.
//
//go:norace
func (m *model) kernel(p point, buf *scratch) []float64 {
	kernel := m.landmarks.similarities(p, buf)
	rate := decay / m.spread
	for i, s := range kernel {
		kernel[i] = math.Exp(rate * (s - 1))
	}
	return kernel
}

func (m *model) scores(kernel []float64) []float64 {
	scores := make([]float64, len(m.weights))
	for label, w := range m.weights {
		scores[label] = dot(w, kernel)
	}
	return scores
}

func (m *model) evaluate(p point, buf *scratch) evidence {
	kernel := m.kernel(p, buf)
	return evidence{m.scores(kernel), closeness(kernel)}
}

// closeness turns the strongest influence back into a distance.
func closeness(kernel []float64) float64 {
	return max(0, 1+math.Log(slices.Max(kernel))/decay)
}
