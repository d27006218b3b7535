package stage

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/codes"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/fault"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/runtime/telemetry"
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
	// NeverGiveUp is for the last stage, which has nobody to escalate to.
	NeverGiveUp bool
	// AnyConfig is for messages that don't depend on the configuration that the ticket met so far.
	AnyConfig bool
}

// A Delivery is one try at one message.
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
func (s Stage[In]) Run(ctx context.Context, h *service.Instance) error {
	sources, err := s.Sources(ctx, h)
	if err == nil {
		Run(ctx, h, sources...)
	}
	return err
}

// Sources binds the stage to each tenant's consumer.
func (s Stage[In]) Sources(ctx context.Context, h *service.Instance) ([]Source, error) {
	var sources []Source
	for name := range h.ConfigDigests {
		consumer, err := h.Consumer(ctx, s.Queue.Stream(), name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, Source{Queue: string(s.Queue), Tenant: name, Consumer: consumer, Prepare: func(msg jetstream.Msg, meta *jetstream.MsgMetadata) Task {
			return (&hop[In]{s, h, name, msg, meta.Sequence.Stream}).task()
		}})
	}
	return sources, nil
}

// A hop is one message on its way through a stage.
type hop[In bus.Message] struct {
	Stage[In]
	host     *service.Instance
	tenant   string
	msg      jetstream.Msg
	sequence uint64
}

func (h *hop[In]) task() Task {
	verified, err := seal.Unmarshal[In](h.host.Keys, h.msg.Data())
	if err == nil && verified.Message().GetHeader().GetTenant() != h.tenant {
		err = errors.New("the message is about another tenant than its subject")
	}
	if err != nil {
		return Task{Do: func(ctx context.Context) error { return h.refuse(ctx, h.alleged(), &Refusal{outcome.Unauthentic, err}) }}
	}
	task := Task{
		Keys: []string{verified.Message().GetHeader().GetTicketId()},
		Do:   func(ctx context.Context) error { return h.attempt(ctx, verified, h.handle) },
	}
	if !h.NeverGiveUp {
		task.GiveUp = func(ctx context.Context, why *outcome.Stop) error {
			return h.attempt(ctx, verified, func(ctx context.Context, d *Delivery[In]) (bus.Message, error) { return h.giveUp(ctx, d, why) })
		}
	}
	return task
}

func (h *hop[In]) handle(ctx context.Context, d *Delivery[In]) (bus.Message, error) {
	if !h.AnyConfig && d.Header.GetConfigDigest() != h.host.ConfigDigests[h.tenant] {
		return nil, Later(outcome.ConfigChanged)
	}
	return h.Handle(ctx, d)
}

func (h *hop[In]) giveUp(ctx context.Context, d *Delivery[In], stop *outcome.Stop) (bus.Message, error) {
	var next bus.Message
	err := error(stop)
	if h.GiveUp != nil {
		next, err = h.GiveUp(ctx, d, stop)
	}
	if _, refused := errors.AsType[*Refusal](err); refused {
		return nil, err
	} else if _, stopped := outcome.AsStop(err); err != nil && !stopped {
		// Ingest takes this only if nothing can have been executed. The message stays, for the other case.
		return nil, errors.Join(err, h.host.Send(ctx, d.End(stop.Outcome(outcome.Escalated))))
	}
	if err := h.host.AddDeadLetter(ctx, h.tenant, h.msg, string(stop.Reason)); err != nil {
		return nil, err
	}
	return next, err
}

// attempt publishes before the runner acknowledges, and audits before it publishes.
func (h *hop[In]) attempt(ctx context.Context, v seal.Verified[In], handle func(context.Context, *Delivery[In]) (bus.Message, error)) (err error) {
	d := &Delivery[In]{Verified: v, Header: proto.CloneOf(v.Message().GetHeader()), Sequence: h.sequence}
	ctx, span := telemetry.Span(ctx, string(h.Queue), d.Header)
	defer func() {
		if err != nil {
			span.SetStatus(codes.Error, "to be tried again")
		}
		span.End()
	}()
	next, err := handle(ctx, d)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return h.refuse(ctx, d.Header, refusal)
	}
	if stop, ok := outcome.AsStop(err); ok {
		d.Note(event.Stop(stop))
		next, err = d.End(stop.Ending()), nil
	}
	if err == nil {
		err = h.host.Record(ctx, d.Header, d.events...)
	}
	if err == nil && next != nil {
		err = h.host.Send(ctx, next)
		fault.Point(fault.BeforeAck, d.Header.GetTicketId())
	}
	if err == nil {
		telemetry.Log(ctx, d.Header).Debug("handled", "queue", h.Queue)
	}
	return err
}

// alleged keeps nothing of a message that failed its checks but the ticket that it names.
func (h *hop[In]) alleged() *pb.Header {
	header := &pb.Header{Tenant: h.tenant}
	claimed := seal.Unverified[In](h.msg.Data()).GetHeader()
	if id := claimed.GetTicketId(); claimed.GetTenant() == h.tenant && len(id) <= limit.NameBytes && utf8.ValidString(id) {
		header.TicketId = id
	}
	return header
}

func (h *hop[In]) refuse(ctx context.Context, header *pb.Header, r *Refusal) error {
	telemetry.Log(ctx, header).Warn("refused a message", "queue", h.Queue, "error", r)
	err := h.host.Record(ctx, header, event.Event{
		Kind: event.Refused, Incident: true, Reason: r.Reason,
		Facts: event.Facts{"queue": string(h.Queue), "sequence": strconv.FormatUint(h.sequence, 10), "cause": r.Error()},
	})
	if err == nil {
		err = h.host.AddDeadLetter(ctx, h.tenant, h.msg, string(r.Reason))
	}
	// The message may be a ticket's only one, damaged or signed with a retired key. A replay never is.
	if err == nil && header.GetTicketId() != "" && r.Reason != outcome.Replayed {
		err = h.host.Send(ctx, &pb.Result{Header: header, Outcome: outcome.New(outcome.Escalated, r.Reason)})
	}
	return err
}
