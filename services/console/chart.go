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

var periods = []period{
	{Name: "24h", Label: "24 hours", columns: 24, hourly: true, labelEvery: 4},
	{Name: "7d", Label: "7 days", columns: 7, labelEvery: 1},
	{Name: "30d", Label: "30 days", columns: 30, labelEvery: 6},
	{Name: "90d", Label: "90 days", columns: 90, labelEvery: 18},
}

// periodNamed returns the first period for a name that it doesn't know.
func periodNamed(name string) period {
	for _, p := range periods {
		if p.Name == name {
			return p
		}
	}
	return periods[0]
}

// starts returns when each column begins.
func (p period) starts(now time.Time) []time.Time {
	starts := make([]time.Time, p.columns)
	for i := range starts {
		back := p.columns - 1 - i
		if p.hourly {
			starts[i] = now.Add(-time.Duration(back) * time.Hour).Truncate(time.Hour)
		} else {
			starts[i] = time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location())
		}
	}
	return starts
}

// columnLabel names the column that begins at start.
func (p period) columnLabel(start time.Time) string {
	if p.hourly {
		return start.Format("15:04")
	}
	return start.Format("2 Jan")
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

// newChart draws the audit log's hourly counts, in columns that begin at starts.
func newChart(shown period, starts []time.Time, hours []*pb.Tally) *chart {
	drawn := &chart{ByStatus: map[string]int64{}}
	counts := make([]map[string]int64, len(starts)) // by column, and then by status
	for i := range counts {
		counts[i] = map[string]int64{}
	}
	heights := make([]int64, len(starts))
	for _, tally := range hours {
		i := columnIndex(starts, tally.Hour.AsTime())
		counts[i][tally.Status] += tally.Tickets
		heights[i] += tally.Tickets
		drawn.ByStatus[tally.Status] += tally.Tickets
		drawn.Total += tally.Tickets
	}
	drawn.Half = roundUp((slices.Max(heights) + 1) / 2)
	drawn.Top = 2 * drawn.Half
	drawn.Legend = slices.DeleteFunc(slices.Clone(statuses), func(status string) bool { return drawn.ByStatus[status] == 0 })
	for i, start := range starts {
		label := shown.columnLabel(start)
		stacked := drawn.stack(label, counts[i])
		if i%shown.labelEvery == shown.labelEvery/2 {
			stacked.Label = label
		}
		drawn.Columns = append(drawn.Columns, stacked)
	}
	return drawn
}

// columnIndex returns the column in which an hour falls. The audit log counts by UTC's hours, so in a zone that is
// half an hour off those, each day begins half an hour early.
func columnIndex(starts []time.Time, hour time.Time) int {
	i, exact := slices.BinarySearchFunc(starts, hour, func(start, hour time.Time) int { return start.Truncate(time.Hour).Compare(hour) })
	if exact {
		return i
	}
	return max(0, i-1)
}

// stack returns a column with a block for each status that has tickets, and a tooltip that begins with heading.
func (c *chart) stack(heading string, byStatus map[string]int64) column {
	var blocks []block
	var height int64
	lines := []string{heading}
	for _, status := range c.Legend {
		if tickets := byStatus[status]; tickets > 0 {
			height += tickets
			blocks = append(blocks, block{Status: status, Y: 100 - percent(height, c.Top), Height: percent(tickets, c.Top)})
			lines = append(lines, fmt.Sprintf("%s: %s", statusName(status), number(tickets)))
		}
	}
	return column{Title: strings.Join(lines, "\n"), Blocks: blocks}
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
