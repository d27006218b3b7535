// Package event describes the decisions that services report to the audit log.
// An event has a kind, facts that are kept for ever, and personal data that can be erased.
package event

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Facts are kept for ever, so they must hold nothing about a customer.
type Facts = map[string]string

// Personal data is kept encrypted, outside the log's hash chain, so that it can be erased.
// A value is a string or a protobuf message.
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

// About returns the event as a protobuf message about the header's ticket. The sender adds its id and time.
func (e Event) About(header *pb.Header) (*pb.Event, error) {
	wire := &pb.Event{
		Tenant:       header.GetTenant(),
		TicketId:     header.GetTicketId(),
		Skill:        header.GetSkill(),
		SkillVersion: header.GetSkillVersion(),
		Traceparent:  header.GetTraceparent(),
		Requester:    header.GetRequester().Name(),
		Kind:         string(e.Kind),
		Reason:       string(e.Reason),
		Tool:         e.Tool,
		Incident:     e.Incident,
		Facts:        e.Facts,
		Customer:     e.Customer,
	}
	if len(e.Personal) > 0 {
		wire.Personal = &structpb.Struct{Fields: map[string]*structpb.Value{}}
	}
	for name, v := range e.Personal {
		converted, err := toJSONValue(v)
		if err != nil {
			return nil, err
		}
		wire.Personal.Fields[name] = converted
	}
	return wire, nil
}

// Stop returns the event for a ticket that a stage ends early. The cause is personal, since it may quote the customer.
func Stop(s *outcome.Stop) Event {
	e := Event{Kind: Stopped, Reason: s.Reason}
	if s.Cause != "" {
		e.Personal = Personal{"cause": s.Cause}
	}
	return e
}
