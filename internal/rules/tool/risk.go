package tool

import (
	"fmt"
	"slices"
)

// Risk is what it takes for a call to run. Levels are ordered, and the zero value is none of them.
type Risk int

// The four levels.
const (
	// Low only reads, and runs.
	Low Risk = iota + 1
	// Medium runs once the audit stream has its record.
	Medium
	// High runs only after a supervisor has approved its exact arguments.
	High
	// Critical never runs.
	Critical
)

var riskNames = []string{"low", "medium", "high", "critical"}

// ParseRisk reads a level's name. What it can't read is Critical.
func ParseRisk(name string) (Risk, error) {
	i := slices.Index(riskNames, name)
	if i < 0 {
		return Critical, fmt.Errorf("risk %q must be low, medium, high or critical", name)
	}
	return Low + Risk(i), nil
}

func (r Risk) String() string {
	if r < Low || r > Critical {
		return Critical.String()
	}
	return riskNames[r-Low]
}
