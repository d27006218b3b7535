// Package plansim simulates one plan, which is a permitted skill run for one ticket: reads are real, and writes are judged and predicted.
// The sandbox simulates every plan, and the executor simulates it again before its first write.
package plansim

import (
	"context"
	"slices"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/rulebook"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/notice"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Result is what the skill would do.
type Result struct {
	// Simulation holds as much as was done, even if the skill stopped.
	Simulation *pb.Simulation
	// Rulings has one entry for each of the simulation's effects.
	Rulings []policy.Ruling
	// Ending is nil if the skill stopped.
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

// Skill returns the skill that a permit names, if it is unchanged and policy still admits it.
func Skill(rules *rulebook.Rulebook, permit *pb.Permit) (*skill.Skill, error) {
	h := permit.GetHeader()
	s := rules.Skills[h.GetSkill()]
	if s == nil || s.Version != h.GetSkillVersion() || rules.Policy.Version != permit.GetPolicyVersion() {
		return nil, &outcome.Stop{Reason: outcome.ConfigChanged}
	}
	return s, rules.Policy.Allow(h, permit.GetState(), s)
}

// Input returns the interpreter's input for a permit.
func Input(rules *rulebook.Rulebook, permit *pb.Permit, customer string) skill.Input {
	h := permit.GetHeader()
	return skill.Input{
		Tenant: rules.Name, Ticket: h.GetTicketId(), Customer: customer, State: permit.GetState(), Zone: rules.Zone,
		ConfirmText: rules.Notices.In(notice.Confirm, permit.GetState().GetLocale()),
		CanAnswer:   h.GetConversationId() != "" && h.GetRequester().Identity() != "",
	}
}

// Judge rules on one call of a skill. A change that the customer has not confirmed is High, so it waits for a supervisor.
func Judge(rules *rulebook.Rulebook, s *skill.Skill, call tool.Call) policy.Ruling {
	ruling := rules.Policy.Judge(call)
	if ruling.Risk < tool.High && call.Tool.NeedsConsent() && !call.Confirmed && !s.AllowsUnasked {
		ruling.Raise(tool.High, "%s changes a record, and the customer could not be asked to confirm it", call.Tool.Name)
	}
	return ruling
}

// Run simulates a permit's skill. The caller must be one that changes nothing.
func Run(ctx context.Context, rules *rulebook.Rulebook, permit *pb.Permit, harmless tool.Caller) (Result, error) {
	r := Result{Simulation: &pb.Simulation{}}
	s, err := Skill(rules, permit)
	if err == nil && s.NeedsCustomer() {
		r.Simulation.Customer, err = FindCustomer(ctx, rules, permit.GetHeader(), harmless)
	}
	if err != nil {
		return r, err
	}
	r.Ending, err = s.Run(ctx, Input(rules, permit, r.Simulation.Customer), func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		ruling := Judge(rules, s, call)
		if err := ruling.Refusal(); err != nil {
			return nil, err
		}
		rows, err := harmless(ctx, call)
		switch sim := r.Simulation; {
		case err != nil:
		case call.Tool.Writes():
			sim.Effects = append(sim.Effects, &pb.Effect{Step: call.Step, Tool: call.Tool.Name, Risk: ruling.Risk.String(), Args: call.WireArgs()})
			r.Rulings = append(r.Rulings, ruling)
		default:
			sim.Reads = append(sim.Reads, &pb.Read{Step: call.Step, Tool: call.Tool.Name, Args: call.WireArgs(), Rows: call.ToWire(rows)})
		}
		return rows, err
	})
	return r, err
}

// FindCustomer uses the one field that the ticket system has proven, and no other.
func FindCustomer(ctx context.Context, rules *rulebook.Rulebook, h *pb.Header, harmless tool.Caller) (string, error) {
	field, proven := h.GetRequester().Proven()
	lookup := rules.Lookups[field]
	if lookup == nil || proven == "" {
		return "", outcome.Stopf(outcome.UnknownCustomer, "the tenant has no lookup by %s", field)
	}
	rows, err := harmless(ctx, tool.Call{
		Subject: tool.Subject{Tenant: rules.Name, Ticket: h.GetTicketId()}, Step: "customer", Tool: lookup, Args: value.Row{field: proven},
	})
	if err != nil {
		return "", err
	}
	if len(rows) != 1 || rows[0]["id"] == "" {
		return "", &outcome.Stop{Reason: outcome.UnknownCustomer}
	}
	id, _ := rows[0]["id"].(string)
	return id, nil
}

// Public returns effects as an outcome lists them: a reply or a note is in the outcome already.
func Public(effects []*pb.Effect) []*pb.Effect {
	listed := make([]*pb.Effect, len(effects))
	for i, e := range effects {
		if listed[i] = e; e.Tool == tool.SendReply.Name || e.Tool == tool.AddNote.Name {
			listed[i] = &pb.Effect{Step: e.Step, Tool: e.Tool, Risk: e.Risk, Args: value.Fields{}.Struct(nil)}
		}
	}
	return listed
}
