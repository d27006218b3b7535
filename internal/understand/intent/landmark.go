package intent

import (
	"slices"

	"github.com/interlock/interlock/internal/understand/embedding"
)

// maxLandmarks bounds the points that a text is compared with, and so the time
// to learn and to classify. It is exceeded only by having more intents.
const maxLandmarks = 1200

// landmarks stand in for the examples: the examples themselves while they are
// few, and otherwise the centres of clusters within each intent.
type landmarks struct {
	points   []point
	meanings packed
	byTerm   [][]posting // by a term's id: the landmarks that have it
}

// A posting is a term's weight in one landmark.
type posting struct {
	landmark int32
	weight   float32
}

func newLandmarks(points []point, labels []int, intents int) *landmarks {
	groups := make([][]point, intents)
	for i, p := range points {
		groups[labels[i]] = append(groups[labels[i]], p)
	}
	all := &landmarks{}
	perIntent := quota(groups)
	for _, group := range groups {
		for _, p := range cluster(group, perIntent) {
			all.add(p)
		}
	}
	return all
}

func (l *landmarks) add(p point) {
	for _, t := range p.terms {
		for int(t.id) >= len(l.byTerm) {
			l.byTerm = append(l.byTerm, nil)
		}
		l.byTerm[t.id] = append(l.byTerm[t.id], posting{landmark: int32(len(l.points)), weight: t.weight})
	}
	l.points = append(l.points, p)
	l.meanings.add(p.meaning)
}

// quota returns the most landmarks that any one intent may have, so that all together stay within maxLandmarks.
func quota(groups [][]point) int {
	total := len(groups) // with one landmark each
	for perIntent := 1; ; perIntent++ {
		wantMore := 0
		for _, group := range groups {
			if len(group) > perIntent {
				wantMore++
			}
		}
		total += wantMore
		if wantMore == 0 || total > maxLandmarks {
			return perIntent
		}
	}
}

// similarities returns the similarity of p to each landmark.
//
//go:norace
func (l *landmarks) similarities(p point, buf *scratch) []float64 {
	buf.shared = zeros(buf.shared, len(l.points))
	buf.kernel = zeros(buf.kernel, len(l.points))
	shared, out := buf.shared, buf.kernel
	for _, t := range p.terms {
		if int(t.id) < len(l.byTerm) {
			for _, post := range l.byTerm[t.id] {
				shared[post.landmark] += t.weight * post.weight
			}
		}
	}
	for i, meaning := range l.meanings.dots(p.meaning, buf) {
		out[i] = blend(meaning, shared[i])
	}
	return out
}

// cluster returns at most k points that cover the given ones, by k-means.
func cluster(points []point, k int) []point {
	if len(points) <= k {
		return points
	}
	centres := make([]point, k)
	for i := range centres {
		centres[i] = points[i*len(points)/k]
	}
	const rounds = 3
	for range rounds {
		members := make([][]point, len(centres))
		for _, p := range points {
			nearest := nearestCentre(p, centres)
			members[nearest] = append(members[nearest], p)
		}
		centres = centres[:0]
		for _, group := range members {
			if len(group) > 0 {
				centres = append(centres, centreOf(group))
			}
		}
	}
	return centres
}

// nearestCentre returns the index of the centre whose meaning is most like that of p.
func nearestCentre(p point, centres []point) int {
	nearest, highest := 0, float32(-2) // below any cosine
	for i, centre := range centres {
		if similarity := embedding.Dot(p.meaning, centre.meaning); similarity > highest {
			nearest, highest = i, similarity
		}
	}
	return nearest
}

// centreOf returns the sum of the points, with its meaning and its terms each scaled to length one.
func centreOf(points []point) point {
	meaning := make([]float32, len(points[0].meaning))
	var all []term
	for _, p := range points {
		for i, x := range p.meaning {
			meaning[i] += x
		}
		all = append(all, p.terms...)
	}
	embedding.Normalize(meaning)

	slices.SortStableFunc(all, func(a, b term) int { return int(a.id - b.id) })
	var terms []term
	for _, t := range all {
		if last := len(terms) - 1; last >= 0 && terms[last].id == t.id {
			terms[last].weight += t.weight
		} else {
			terms = append(terms, t)
		}
	}
	var squares float32
	for _, t := range terms {
		squares += t.weight * t.weight
	}
	return point{meaning, scaleTerms(terms, squares)}
}
