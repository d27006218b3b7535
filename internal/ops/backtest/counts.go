package backtest

import (
	"fmt"
	"maps"
	"slices"
)

// Counts holds a number for each name.
type Counts map[string]int

// A Count is one name of a Counts, with its number.
type Count struct {
	Name string
	N    int
}

// Total returns the sum of the numbers.
func (c Counts) Total() (total int) {
	for _, n := range c {
		total += n
	}
	return total
}

// Ranked returns the counts with the largest first, and equal ones by name.
func (c Counts) Ranked() (ranked []Count) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		ranked = append(ranked, Count{name, c[name]})
	}
	slices.SortStableFunc(ranked, func(a, b Count) int { return b.N - a.N })
	return ranked
}

// Top returns the largest few counts, and then the sum of the rest. It never sums up a single one.
func (c Counts) Top(most int) []Count {
	ranked := c.Ranked()
	if len(ranked) <= most+1 {
		return ranked
	}
	rest := Count{Name: fmt.Sprintf("%d others", len(ranked)-most)}
	for _, count := range ranked[most:] {
		rest.N += count.N
	}
	return append(ranked[:most], rest)
}

// A Breakdown counts by a name and then by a part, such as tickets by intent and then by status.
type Breakdown map[string]Counts

func (b Breakdown) add(name, part string) {
	if b[name] == nil {
		b[name] = Counts{}
	}
	b[name][part]++
}

// Totals returns the sum of each name's parts.
func (b Breakdown) Totals() Counts {
	totals := Counts{}
	for name, parts := range b {
		totals[name] = parts.Total()
	}
	return totals
}
