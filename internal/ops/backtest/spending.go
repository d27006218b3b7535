package backtest

import (
	"slices"
	"time"
)

type charge struct {
	at     time.Time
	amount int64
}

// A spending is one account's charges in order of time, with at most one for each instant.
type spending []charge

func (s spending) find(at time.Time) (index int, found bool) {
	return slices.BinarySearchFunc(s, at, func(c charge, at time.Time) int { return c.at.Compare(at) })
}

func (s spending) with(c charge) spending {
	i, found := s.find(c.at)
	if !found {
		return slices.Insert(s, i, c)
	}
	s[i].amount += c.amount
	return s
}

// peakAround returns the largest total of any window that holds an instant. In a file that runs from old to new, that is
// the window which ends at the instant. Later windows count too, so that a file which starts with the newest ticket also
// stays within its budgets.
func (s spending) peakAround(at time.Time, window time.Duration) int64 {
	oldest, _ := s.find(at.Add(-window + time.Nanosecond))
	end, _ := s.find(at.Add(window))
	var total, peak int64
	for _, newest := range s[oldest:end] {
		total += newest.amount
		for newest.at.Sub(s[oldest].at) >= window {
			total -= s[oldest].amount
			oldest++
		}
		peak = max(peak, total)
	}
	return peak
}
