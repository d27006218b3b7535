package plansim

import (
	"slices"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Result is what the skill would do.
type Result struct {
	// Simulation holds as much as was done, even if the skill stopped.
	Simulation *pb.Simulation
	// Rulings has one entry for each of the simulation's effects.
	Rulings []policy.Ruling
	// Ending is the outcome that the skill would give. It is nil if the skill stopped.
	Ending *pb.Outcome
}

// NeedsApproval reports whether any effect is High.
func (r Result) NeedsApproval() bool {
	return slices.ContainsFunc(r.Rulings, func(ruling policy.Ruling) bool { return ruling.Risk >= tool.High })
}

// Grounds says why the plan needs approval.
func (r Result) Grounds() (grounds []string) {
	for _, ruling := range r.Rulings {
		grounds = append(grounds, ruling.Grounds...)
	}
	return grounds
}

// Completed reports whether the skill got past its questions and requirements, to its end.
func (r Result) Completed() bool {
	return r.Ending != nil && !slices.ContainsFunc(r.Simulation.Effects, func(e *pb.Effect) bool { return skill.EndsEarly(e.Step) })
}

// Status returns the status that the ticket would first have.
func (r Result) Status() string {
	if r.NeedsApproval() {
		return outcome.AwaitingApproval
	}
	return r.Ending.GetStatus()
}

// Public returns effects as an outcome lists them. The text of a reply or a note is left out, since the outcome has it already.
func Public(effects []*pb.Effect) []*pb.Effect {
	listed := make([]*pb.Effect, len(effects))
	for i, e := range effects {
		listed[i] = e
		if e.Tool == tool.SendReply.Name || e.Tool == tool.AddNote.Name {
			listed[i] = &pb.Effect{Step: e.Step, Tool: e.Tool, Risk: e.Risk, Args: value.Fields{}.Struct(nil)}
		}
	}
	return listed
}

// addCall adds a call that succeeded to the simulation, as a read or as an effect.
func (r *Result) addCall(call tool.Call, ruling policy.Ruling, rows []value.Row) {
	if !call.Tool.Writes() {
		read := &pb.Read{Step: call.Step, Tool: call.Tool.Name, Args: call.WireArgs(), Rows: call.ToWire(rows)}
		r.Simulation.Reads = append(r.Simulation.Reads, read)
		return
	}
	effect := &pb.Effect{Step: call.Step, Tool: call.Tool.Name, Risk: ruling.Risk.String(), Args: call.WireArgs()}
	r.Simulation.Effects = append(r.Simulation.Effects, effect)
	r.Rulings = append(r.Rulings, ruling)
}
