package sandbox

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// draft returns the outcome of a ticket in shadow mode.
func draft(r plansim.Result, withNote bool) *pb.Outcome {
	o := outcome.New(outcome.Simulated, outcome.Shadow)
	o.Draft = &pb.Draft{Status: r.Status(), Reply: r.Ending.Reply, Effects: plansim.Public(r.Simulation.Effects)}
	if !withNote {
		return o
	}
	lines := []string{"A draft by Interlock. Nothing was sent or changed."}
	for _, e := range r.Simulation.Effects {
		if e.Tool != tool.SendReply.Name && e.Tool != tool.AddNote.Name {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("It would call %s (%s) %s", e.Tool, e.Risk, value.Describe(e.Args))))
		}
	}
	if r.Ending.Note != "" {
		lines = append(lines, "It would note: "+r.Ending.Note)
	}
	if r.Ending.Reply != "" {
		lines = append(lines, "It would reply: "+r.Ending.Reply)
	}
	o.Note = strings.Join(lines, "\n")
	return o
}
