package channel

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var errIntakeFull = &refusal{
	status:     http.StatusTooManyRequests,
	retryAfter: limit.LongestRetryAfter,
	Reason:     "intake_full",
	Detail:     "too many tickets wait; send this one again later",
}

// submit stores a ticket on the tenant's intake. It also makes sure that a customer who waits in a conversation goes to
// people if Interlock won't answer: during a halt, or in shadow mode.
//
// Call it only after checking the request's signature, so that strangers can't use up a tenant's rate limit.
func (ep *endpoint) submit(ctx context.Context, t *pb.Ticket, traceparent string) error {
	if err := ep.throttle(t); err != nil {
		return err
	}
	customerWaits := t.ConversationId != "" && intake.Ignore(t) == nil
	if customerWaits && ep.tenant.Live { // Mark first, or the outcome could clear the mark before it is made.
		if err := ep.markWaiting(ctx, t); err != nil {
			return err
		}
	}
	if err := ep.publishTicket(ctx, t, traceparent); err != nil {
		return err
	}
	switch {
	case !customerWaits:
		return nil
	case !ep.tenant.Live:
		return ep.returnToPeople(ctx, t.Id, t.ConversationId, outcome.Shadow, 0)
	case t.HandBack && ep.host.Halt.Stops(ep.tenant.Name):
		// Staff are handing the conversation back to Interlock during a halt, which gives each waiting conversation to staff.
		// That overrides only the hand-backs that are already on the intake, and the halt may have acted on this ticket's
		// first mark before the ticket got there. So mark it as waiting again.
		return ep.markWaiting(ctx, t)
	default:
		return nil
	}
}

// throttle applies the channel's tickets_per_minute. An agent's reply is exempt, since all that it does is stop Interlock.
func (ep *endpoint) throttle(t *pb.Ticket) error {
	if t.FromAgent || ep.ticketRate.Allow() {
		return nil
	}
	return &refusal{
		status:     http.StatusTooManyRequests,
		retryAfter: time.Minute / time.Duration(ep.ticketRate.Burst()),
		Reason:     "too_fast",
		Detail:     "the channel is past its tickets_per_minute; send this one again later",
	}
}

func (ep *endpoint) publishTicket(ctx context.Context, t *pb.Ticket, traceparent string) error {
	data, err := pb.JSON(t)
	if err != nil {
		return fmt.Errorf("encoding a ticket: %w", err)
	}
	_, err = ep.edge.PublishMsg(ctx, &nats.Msg{
		Subject: bus.Tickets(ep.tenant.Name),
		Header:  nats.Header{bus.ChannelHeader: {ep.name}, "traceparent": {traceparent}},
		Data:    data,
	})
	if isFull(err) {
		return errIntakeFull
	}
	if err != nil {
		return fmt.Errorf("publishing a ticket to the intake: %w", err)
	}
	return nil
}

func isFull(err error) bool {
	const storeFailed, overloaded = 10077, 10167 // JetStream's error codes
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == storeFailed || api.ErrorCode == overloaded)
}
