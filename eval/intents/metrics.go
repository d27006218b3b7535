package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/interlock/interlock/internal/understand/intent"
)

// A result is a prediction beside the truth.
type result struct {
	intent.Prediction
	want string
}

func (r result) right() bool         { return r.Intent == r.want }
func (r result) answered() bool      { return !r.Abstain }
func (r result) abstained() bool     { return r.Abstain }
func (r result) answeredRight() bool { return r.answered() && r.right() }
func (r result) answeredWrong() bool { return r.answered() && !r.right() }

type results []result

func (rs results) share(test func(result) bool) float64 {
	n := 0
	for _, r := range rs {
		if test(r) {
			n++
		}
	}
	return float64(n) / float64(len(rs))
}

// precision is the share of answers that are right.
func (rs results) precision() float64 {
	return rs.share(result.answeredRight) / rs.share(result.answered)
}

// coverage is the largest share that some threshold on the confidence answers
// with the given precision.
func (rs results) coverage(precision float64) float64 {
	sorted := slices.SortedFunc(slices.Values(rs), func(a, b result) int { return cmp.Compare(b.Confidence, a.Confidence) })
	right, most := 0.0, 0
	for i, r := range sorted {
		if r.right() {
			right++
		}
		tied := i+1 < len(sorted) && sorted[i+1].Confidence == r.Confidence
		if !tied && right >= precision*float64(i+1) {
			most = i + 1
		}
	}
	return float64(most) / float64(len(rs))
}

// calibrationError is the mean gap between confidence and accuracy, over ten bins.
func (rs results) calibrationError() float64 {
	var gaps [10]float64
	for _, r := range rs {
		bin := min(int(r.Confidence*10), 9)
		gaps[bin] += r.Confidence
		if r.right() {
			gaps[bin]--
		}
	}
	sum := 0.0
	for _, gap := range gaps {
		sum += math.Abs(gap)
	}
	return sum / float64(len(rs))
}

func percent(share float64) string {
	if math.IsNaN(share) {
		return "n/a"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
