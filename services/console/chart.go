package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A period is a stretch of time up to now, in columns of an hour or a day.
type period struct {
	Name, Label string
	columns     int
	hourly      bool
	// labelEvery leaves room for the labels on a phone.
	labelEvery int
}

var periods = []period{{"24h", "24 hours", 24, true, 4}, {"7d", "7 days", 7, false, 1}, {"30d", "30 days", 30, false, 6}, {"90d", "90 days", 90, false, 18}}

func periodNamed(name string) period {
	return periods[max(0, slices.IndexFunc(periods, func(p period) bool { return p.Name == name }))]
}

// starts returns when each column begins. The log counts by UTC's hours, so a day in a zone that is off by half of one begins that much early.
func (p period) starts(now time.Time) []time.Time {
	starts := make([]time.Time, p.columns)
	for i := range starts {
		back := p.columns - 1 - i
		if starts[i] = now.Add(-time.Duration(back) * time.Hour).Truncate(time.Hour); !p.hourly {
			starts[i] = time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location())
		}
	}
	return starts
}

// A chart stacks each column's tickets by status. Its measures are percentages of its height.
type chart struct {
	Columns []column
	// Top is the count at full height.
	Top, Half, Total int64
	ByStatus         map[string]int64
	Legend           []string
}

type column struct {
	Label, Title string
	Blocks       []block
}

type block struct {
	Status    string
	Y, Height float64
}

// Share returns a status's part of the tickets, in percent.
func (c *chart) Share(status string) float64 { return percent(c.ByStatus[status], c.Total) }

func draw(p period, starts []time.Time, hours []*pb.Tally) *chart {
	c := &chart{ByStatus: map[string]int64{}, Columns: make([]column, len(starts))}
	counts, sums := make([]map[string]int64, len(starts)), make([]int64, len(starts))
	for i := range counts {
		counts[i] = map[string]int64{}
	}
	for _, t := range hours {
		i, exact := slices.BinarySearchFunc(starts, t.Hour.AsTime(), func(start, hour time.Time) int { return start.Truncate(time.Hour).Compare(hour) })
		if !exact {
			i = max(0, i-1)
		}
		counts[i][t.Status] += t.Tickets
		sums[i] += t.Tickets
		c.ByStatus[t.Status] += t.Tickets
		c.Total += t.Tickets
	}
	c.Half = roundUp((slices.Max(sums) + 1) / 2)
	c.Top = 2 * c.Half
	c.Legend = slices.DeleteFunc(slices.Clone(statuses), func(status string) bool { return c.ByStatus[status] == 0 })
	for i, start := range starts {
		label := start.Format(map[bool]string{true: "15:04", false: "2 Jan"}[p.hourly])
		lines, stacked := []string{label}, int64(0)
		for _, status := range c.Legend {
			if n := counts[i][status]; n > 0 {
				stacked += n
				c.Columns[i].Blocks = append(c.Columns[i].Blocks, block{status, 100 - percent(stacked, c.Top), percent(n, c.Top)})
				lines = append(lines, fmt.Sprintf("%s: %s", statusName(status), number(n)))
			}
		}
		if c.Columns[i].Title = strings.Join(lines, "\n"); i%p.labelEvery == p.labelEvery/2 {
			c.Columns[i].Label = label
		}
	}
	return c
}

// roundUp returns the next count that reads well on an axis.
func roundUp(n int64) int64 {
	for unit := int64(1); ; unit *= 10 {
		for _, step := range []int64{1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25} {
			if step*unit >= n {
				return step * unit
			}
		}
	}
}

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
