package intent

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/understand/embedding"
)

func randomPoints(n, dim int) []point {
	random := rand.New(rand.NewPCG(1, 2))
	points := make([]point, n)
	for i := range points {
		for range dim {
			points[i].meaning = append(points[i].meaning, float32(random.NormFloat64()))
		}
		embedding.Normalize(points[i].meaning)
		points[i].terms = []term{{int32(i), 1}}
	}
	return points
}

func TestPackedDots(t *testing.T) {
	for _, dim := range []int{1, 13, 256, 4096} {
		points := randomPoints(7, dim)
		var p packed
		for _, q := range points {
			p.add(q.meaning)
		}
		for i, got := range p.dots(points[1].meaning, &scratch{}) {
			if want := embedding.Dot(points[i].meaning, points[1].meaning); math.Abs(float64(got-want)) > 0.003 {
				t.Errorf("length %d, vector %d: got %v, want %v", dim, i, got, want)
			}
		}
	}
}

func TestTrialsMatchFittingAgain(t *testing.T) {
	points, labels := randomPoints(12, 5), []int{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2}
	m, trials, err := fit(t.Context(), points, labels, 3)
	if err != nil {
		t.Fatal(err)
	}
	for i, trial := range trials {
		// Plain kernel ridge regression on the other points.
		system, kernel, own := newTriangle(len(points)-1), slices.Delete(m.kernel(points[i], &scratch{}), i, i+1), 0.0
		for a, p := range slices.Delete(slices.Clone(points), i, i+1) {
			copy(system[a], slices.Delete(m.kernel(p, &scratch{}), i, i+1))
			system[a][a] += ridge
		}
		system.factor()
		system.forward(kernel)
		system.backward(kernel)
		for a, label := range slices.Delete(slices.Clone(labels), i, i+1) {
			if label == labels[i] {
				own += kernel[a]
			}
		}
		if got := trial.scores[labels[i]]; math.Abs(got-own) > 0.01 {
			t.Errorf("example %d: got %v, want %v", i, got, own)
		}
	}
}

func TestCalibrateFollowsTheTrials(t *testing.T) {
	e := evidence{scores: []float64{0.5, 0.2}, closeness: 0.6}
	right, wrong := slices.Repeat([]trial{{e, 0}}, 200), slices.Repeat([]trial{{e, 1}}, 100)
	if got := probability(e.odds(calibrate(slices.Concat(right, wrong)))); math.Abs(got-2.0/3) > 0.1 {
		t.Errorf("right two times in three, but the confidence is %v", got)
	}
	if got := calibrate(right[:3]); math.Abs(got-usualLeadWeight) > 1 {
		t.Errorf("three trials moved the weight to %v", got)
	}
}
