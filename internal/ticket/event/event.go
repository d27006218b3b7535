// Package event describes the decisions that services report to the audit log.
package event

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Kind is a stable name for what happened.
type Kind string

// The kinds, in the order of a ticket's way.
const (
	Accepted          Kind = "ticket_accepted"
	Rejected          Kind = "ticket_rejected"
	Repeated          Kind = "ticket_repeated"
	Quarantined       Kind = "injection_detected"
	Released          Kind = "ticket_released"
	Redriven          Kind = "ticket_redriven"
	Understood        Kind = "ticket_understood"
	Permitted         Kind = "skill_permitted"
	Read              Kind = "tool_read"
	Simulated         Kind = "plan_simulated"
	ApprovalRequested Kind = "approval_requested"
	ApprovalDecided   Kind = "approval_decided"
	ApprovalLapsed    Kind = "approval_lapsed"
	EffectStarted     Kind = "effect_started"
	EffectDone        Kind = "effect_done"
	EffectFailed      Kind = "effect_failed"
	EffectSettled     Kind = "effect_settled"
	EffectPending     Kind = "effect_pending"
	Stopped           Kind = "ticket_stopped"
	Outcome           Kind = "outcome"
	Tried             Kind = "ticket_tried"
	Refused           Kind = "message_refused"
	RecordRefused     Kind = "record_refused"
	RecordsSigned     Kind = "records_signed"
	Erased            Kind = "personal_data_erased"
	Halted            Kind = "halt"
	Resumed           Kind = "resume"
)

// The kinds about channels.
const (
	Returned      Kind = "conversation_returned"
	ReplyInDoubt  Kind = "reply_in_doubt"
	ReplyWithheld Kind = "reply_withheld"
	Undelivered   Kind = "delivery_abandoned"
)

// The kinds about learning. Each state of a skill has one too: see OfSkill.
const (
	ModelAsked     Kind = "model_asked"
	PlanningFailed Kind = "planning_failed"
	SkillTried     Kind = "skill_tried"
)

// OfSkill returns the kind for a learned skill that enters a state.
func OfSkill(state string) Kind { return Kind("skill_" + state) }

// Facts are kept for ever, so they must hold nothing about a customer.
type Facts = map[string]string

// Personal data is kept encrypted beside the chain. A value is a string or a protobuf message.
type Personal = map[string]any

// An Event is what a service has to say about a ticket, beyond what its header says.
type Event struct {
	Kind     Kind
	Reason   outcome.Reason
	Tool     string
	Incident bool
	Facts    Facts
	Customer string
	Personal Personal
}

// About returns the event for the wire, still without its id and time.
func (e Event) About(h *pb.Header) (*pb.Event, error) {
	wire := &pb.Event{
		Tenant: h.GetTenant(), TicketId: h.GetTicketId(), Skill: h.GetSkill(), SkillVersion: h.GetSkillVersion(),
		Traceparent: h.GetTraceparent(), Requester: h.GetRequester().Name(),
		Kind: string(e.Kind), Reason: string(e.Reason), Tool: e.Tool, Incident: e.Incident, Facts: e.Facts, Customer: e.Customer,
	}
	if len(e.Personal) > 0 {
		wire.Personal = &structpb.Struct{Fields: map[string]*structpb.Value{}}
	}
	for name, v := range e.Personal {
		var err error
		if wire.Personal.Fields[name], err = plain(v); err != nil {
			return nil, err
		}
	}
	return wire, nil
}

// Stop returns the event for a ticket whose way ends early.
func Stop(s *outcome.Stop) Event {
	e := Event{Kind: Stopped, Reason: s.Reason}
	if s.Cause != "" {
		e.Personal = Personal{"cause": s.Cause}
	}
	return e
}
