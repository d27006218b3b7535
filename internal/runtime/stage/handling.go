package stage

import (
	"context"
	"errors"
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

// A handling is one message on its way through a stage.
type handling[In bus.Message] struct {
	Stage[In]
	instance *service.Instance
	// tenant is the one that the message's subject names.
	tenant   string
	msg      jetstream.Msg
	sequence uint64
}

type handler[In bus.Message] func(context.Context, *Delivery[In]) (bus.Message, error)

// task verifies the message, and returns the work that it asks for. For a forged one, that work is to refuse it.
func (h *handling[In]) task() Task {
	verified, err := h.verify()
	if err != nil {
		refusal := &Refusal{outcome.Unauthentic, err}
		return Task{Do: func(ctx context.Context) error { return h.refuse(ctx, h.unverifiedHeader(), refusal) }}
	}
	task := Task{
		Keys: []string{verified.Message().GetHeader().GetTicketId()},
		Do:   func(ctx context.Context) error { return h.attempt(ctx, verified, h.handle) },
	}
	if !h.NeverGiveUp {
		task.GiveUp = func(ctx context.Context, why *outcome.Stop) error { return h.attempt(ctx, verified, h.givingUp(why)) }
	}
	return task
}

func (h *handling[In]) verify() (seal.Verified[In], error) {
	verified, err := seal.Unmarshal[In](h.instance.Keys, h.msg.Data())
	if err != nil {
		return verified, err
	}
	if verified.Message().GetHeader().GetTenant() != h.tenant {
		return verified, errors.New("the message is about another tenant than its subject")
	}
	return verified, nil
}

// handle puts off a ticket that began under another configuration, since an instance that still has it may be running.
func (h *handling[In]) handle(ctx context.Context, d *Delivery[In]) (bus.Message, error) {
	if !h.AnyConfig && d.Header.GetConfigDigest() != h.instance.ConfigDigests[h.tenant] {
		return nil, Later(outcome.ConfigChanged)
	}
	return h.Handle(ctx, d)
}

// givingUp returns the handler that ends a ticket which Handle could not, and keeps its message as a dead letter.
func (h *handling[In]) givingUp(why *outcome.Stop) handler[In] {
	return func(ctx context.Context, d *Delivery[In]) (next bus.Message, err error) {
		if h.GiveUp != nil {
			next, err = h.GiveUp(ctx, d, why)
		} else {
			err = why
		}
		if _, refused := errors.AsType[*Refusal](err); refused {
			return nil, err
		}
		if _, stopped := outcome.AsStop(err); err != nil && !stopped {
			// GiveUp failed too. Report an escalation anyway, which ingest takes only if nothing can have been executed.
			// In case it doesn't, the error keeps the message in its queue.
			return nil, errors.Join(err, h.instance.Send(ctx, d.End(why.Outcome(outcome.Escalated))))
		}
		if err := h.instance.AddDeadLetter(ctx, h.tenant, h.msg, string(why.Reason)); err != nil {
			return nil, err
		}
		return next, err
	}
}

// attempt is one traced call of a handler.
func (h *handling[In]) attempt(ctx context.Context, verified seal.Verified[In], handle handler[In]) error {
	d := &Delivery[In]{Verified: verified, Header: proto.CloneOf(verified.Message().GetHeader()), Sequence: h.sequence}
	ctx, span := telemetry.Span(ctx, string(h.Queue), d.Header)
	defer span.End()
	err := h.handleAndPublish(ctx, d, handle)
	if err != nil {
		span.SetStatus(codes.Error, "to be tried again")
	}
	return err
}

// handleAndPublish stores the handler's audit events, and then its next message. Only then does the runner acknowledge.
// So a crash at any point repeats work, and never loses a ticket or hides a decision from the log.
func (h *handling[In]) handleAndPublish(ctx context.Context, d *Delivery[In], handle handler[In]) error {
	next, err := handle(ctx, d)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return h.refuse(ctx, d.Header, refusal)
	}
	if stop, ok := outcome.AsStop(err); ok {
		d.Note(event.Stop(stop))
		next = d.End(stop.Ending())
	} else if err != nil {
		return err
	}
	if err := h.instance.Record(ctx, d.Header, d.events...); err != nil {
		return err
	}
	if next != nil {
		if err := h.instance.Send(ctx, next); err != nil {
			return err
		}
		fault.Point(fault.BeforeAck, d.Header.GetTicketId())
	}
	telemetry.Log(ctx, d.Header).Debug("handled", "queue", h.Queue)
	return nil
}

// unverifiedHeader keeps nothing of a message that failed its checks but the id of the ticket that it names.
func (h *handling[In]) unverifiedHeader() *pb.Header {
	header := &pb.Header{Tenant: h.tenant}
	unverified := seal.Unverified[In](h.msg.Data()).GetHeader()
	id := unverified.GetTicketId()
	if unverified.GetTenant() == h.tenant && len(id) <= limit.NameBytes && utf8.ValidString(id) {
		header.TicketId = id
	}
	return header
}

// refuse records an incident, keeps the message as a dead letter, and sends the ticket that it names to a person.
func (h *handling[In]) refuse(ctx context.Context, header *pb.Header, r *Refusal) error {
	telemetry.Log(ctx, header).Warn("refused a message", "queue", h.Queue, "error", r)
	incident := event.Event{
		Kind: event.Refused, Incident: true, Reason: r.Reason,
		Facts: event.Facts{"queue": string(h.Queue), "sequence": strconv.FormatUint(h.sequence, 10), "cause": r.Error()},
	}
	if err := h.instance.Record(ctx, header, incident); err != nil {
		return err
	}
	if err := h.instance.AddDeadLetter(ctx, h.tenant, h.msg, string(r.Reason)); err != nil {
		return err
	}
	// A message that is damaged, or signed with a deleted key, may be a real ticket's only one. A replay is only a copy.
	if header.GetTicketId() == "" || r.Reason == outcome.Replayed {
		return nil
	}
	return h.instance.Send(ctx, &pb.Result{Header: header, Outcome: outcome.New(outcome.Escalated, r.Reason)})
}
