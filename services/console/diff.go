package console

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A diffLine's Change is "added", "removed" or empty.
type diffLine struct{ Change, Text string }

// diff keeps the unchanged lines too, since a skill is short and a supervisor must review all of it.
func diff(before, after string) (lines []diffLine) {
	add := func(change, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, diffLine{change, strings.TrimSuffix(line, "\n")})
		}
	}
	position := 0
	for _, edit := range udiff.Lines(before, after) {
		add("", before[position:edit.Start])
		add("removed", before[edit.Start:edit.End])
		add("added", edit.New)
		position = edit.End
	}
	add("", before[position:])
	return lines
}
