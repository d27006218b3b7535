package stage

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Stage turns the verified messages of one queue into messages for the next.
type Stage[In bus.Message] struct {
	Queue bus.Queue
	// Handle returns the next message, or nil if there is none. Its error decides the rest:
	// an *outcome.Stop escalates the ticket, a *Refusal is an incident, and any other is tried again.
	Handle func(context.Context, *Delivery[In]) (bus.Message, error)
	// GiveUp replaces the plain escalation of a ticket that Handle keeps failing or putting off.
	GiveUp func(context.Context, *Delivery[In], *outcome.Stop) (bus.Message, error)
	// NeverGiveUp is for ingest's last stage, which is itself where escalations go.
	NeverGiveUp bool
	// AnyConfig takes a ticket even if its earlier stages ran under another version of the tenant's configuration.
	AnyConfig bool
}

// A Delivery is one attempt at one verified message.
type Delivery[In bus.Message] struct {
	seal.Verified[In]
	// Header is the message's own, and names the tenant of its subject. A handler may add to it, and passes it on.
	Header *pb.Header
	// Sequence is the message's place in its queue.
	Sequence uint64
	// Reads are the records that a handler found, for the person who may get the ticket.
	Reads []*pb.Read

	events []event.Event
}

// Note adds events that reach the audit stream before the next message leaves.
func (d *Delivery[In]) Note(events ...event.Event) { d.events = append(d.events, events...) }

// End returns the message that ends the ticket.
func (d *Delivery[In]) End(o *pb.Outcome) *pb.Result {
	result := &pb.Result{Header: d.Header, Outcome: o, Reads: d.Reads}
	if understood, ok := any(d.Message()).(interface{ GetState() *pb.State }); ok {
		result.State = understood.GetState()
	}
	return result
}

// A Refusal is the error for a message that no honest sender would have sent.
type Refusal struct {
	Reason outcome.Reason
	Cause  error
}

func (r *Refusal) Error() string { return r.Cause.Error() }

// Refusef returns the Refusal of a message that is not what it claims to be.
func Refusef(format string, args ...any) *Refusal {
	return &Refusal{outcome.Unauthentic, fmt.Errorf(format, args...)}
}

// Run is the whole of a service that has one stage.
func (s Stage[In]) Run(ctx context.Context, instance *service.Instance) error {
	sources, err := s.Sources(ctx, instance)
	if err != nil {
		return err
	}
	Run(ctx, instance, sources...)
	return nil
}

// Sources binds the stage to each tenant's consumer.
func (s Stage[In]) Sources(ctx context.Context, instance *service.Instance) ([]Source, error) {
	var sources []Source
	for tenant := range instance.ConfigDigests {
		consumer, err := instance.Consumer(ctx, s.Queue.Stream(), tenant)
		if err != nil {
			return nil, fmt.Errorf("opening %s's %s queue: %w", tenant, s.Queue, err)
		}
		prepare := func(msg jetstream.Msg, meta *jetstream.MsgMetadata) Task {
			h := &handling[In]{Stage: s, instance: instance, tenant: tenant, msg: msg, sequence: meta.Sequence.Stream}
			return h.task()
		}
		sources = append(sources, Source{Queue: string(s.Queue), Tenant: tenant, Consumer: consumer, Prepare: prepare})
	}
	return sources, nil
}
