// Package plansim simulates a plan, which is one run of a permitted skill for one ticket.
//
// In a simulation, reads are real. Each write is only judged by policy and predicted, and is then called an effect.
// The sandbox simulates every plan, and the executor simulates it again before its first write.
package plansim

import (
	"context"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/rulebook"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/notice"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Skill returns the skill that a permit names, if it is unchanged and policy still allows it.
func Skill(rules *rulebook.Rulebook, permit *pb.Permit) (*skill.Skill, error) {
	header := permit.GetHeader()
	s := rules.Skills[header.GetSkill()]
	if s == nil || s.Version != header.GetSkillVersion() || rules.Policy.Version != permit.GetPolicyVersion() {
		return nil, &outcome.Stop{Reason: outcome.ConfigChanged}
	}
	return s, rules.Policy.Allow(header, permit.GetState(), s)
}

// Input returns the interpreter's input for a permit.
func Input(rules *rulebook.Rulebook, permit *pb.Permit, customer string) skill.Input {
	header := permit.GetHeader()
	return skill.Input{
		Tenant:      rules.Name,
		Ticket:      header.GetTicketId(),
		Customer:    customer,
		State:       permit.GetState(),
		Zone:        rules.Zone,
		ConfirmText: rules.Notices.In(notice.Confirm, permit.GetState().GetLocale()),
		CanAnswer:   header.GetConversationId() != "" && header.GetRequester().Identity() != "",
	}
}

// Judge rules on one call of a skill. A change that the customer has not confirmed is High, so it waits for a supervisor.
func Judge(rules *rulebook.Rulebook, s *skill.Skill, call tool.Call) policy.Ruling {
	ruling := rules.Policy.Judge(call)
	lacksConsent := call.Tool.NeedsConsent() && !call.Confirmed && !s.FirstFormat
	if lacksConsent && ruling.Risk < tool.High {
		ruling.Raise(tool.High, "%s changes a record, and the customer could not be asked to confirm it", call.Tool.Name)
	}
	return ruling
}

// Run simulates a permit's skill. Its calls go to readOnly, which must change nothing.
func Run(ctx context.Context, rules *rulebook.Rulebook, permit *pb.Permit, readOnly tool.Caller) (Result, error) {
	result := Result{Simulation: &pb.Simulation{}}
	permitted, err := Skill(rules, permit)
	if err != nil {
		return result, err
	}
	if permitted.NeedsCustomer() {
		result.Simulation.Customer, err = FindCustomer(ctx, rules, permit.GetHeader(), readOnly)
		if err != nil {
			return result, err
		}
	}
	judgeAndCall := func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		ruling := Judge(rules, permitted, call)
		if err := ruling.Refusal(); err != nil {
			return nil, err
		}
		rows, err := readOnly(ctx, call)
		if err != nil {
			return rows, err
		}
		result.addCall(call, ruling, rows)
		return rows, nil
	}
	result.Ending, err = permitted.Run(ctx, Input(rules, permit, result.Simulation.Customer), judgeAndCall)
	return result, err
}

// FindCustomer returns the id of the customer that a ticket's requester is.
// It looks them up by the one field that the ticket system has verified, such as the e-mail address, and by no other.
func FindCustomer(ctx context.Context, rules *rulebook.Rulebook, header *pb.Header, readOnly tool.Caller) (string, error) {
	field, proven := header.GetRequester().Proven()
	lookup := rules.Lookups[field]
	if lookup == nil || proven == "" {
		return "", outcome.Stopf(outcome.UnknownCustomer, "the tenant has no lookup by %s", field)
	}
	rows, err := readOnly(ctx, tool.Call{
		Subject: tool.Subject{Tenant: rules.Name, Ticket: header.GetTicketId()},
		Step:    "customer",
		Tool:    lookup,
		Args:    value.Row{field: proven},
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
