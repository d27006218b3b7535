package channel

import (
	"context"
	"errors"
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
	status: http.StatusTooManyRequests, wait: limit.RetryAfter,
	Reason: "intake_full", Detail: "too many tickets wait; send this one again later",
}

// throttle comes after the signature's check, so that strangers can't use up a tenant's share.
// An agent's reply is never held back, since it only stops Interlock.
func (l *link) throttle(t *pb.Ticket) error {
	if t.FromAgent || l.tickets.Allow() {
		return nil
	}
	return &refusal{
		status: http.StatusTooManyRequests, wait: time.Minute / time.Duration(l.tickets.Burst()),
		Reason: "too_fast", Detail: "the channel is past its tickets_per_minute; send this one again later",
	}
}

// admit returns once the tenant's intake has stored a ticket, and its customer can't be left waiting.
func (l *link) admit(ctx context.Context, t *pb.Ticket, traceparent string) error {
	if err := l.throttle(t); err != nil {
		return err
	}
	waits := t.ConversationId != "" && intake.Ignore(t) == nil
	if waits && l.tenant.Live { // first, or its outcome could come before it
		if err := l.markWaiting(ctx, t); err != nil {
			return err
		}
	}
	switch err := l.store(ctx, t, traceparent); {
	case err != nil || !waits:
		return err
	case !l.tenant.Live:
		return l.returnToPeople(ctx, t.Id, t.ConversationId, outcome.Shadow, 0)
	case t.HandBack && l.host.Halt.Stops(l.tenant.Name): // the halt may have acted on the first mark before this was there to be outranked
		return l.markWaiting(ctx, t)
	default:
		return nil
	}
}

func (l *link) store(ctx context.Context, t *pb.Ticket, traceparent string) error {
	data, err := pb.JSON(t)
	if err != nil {
		return err
	}
	_, err = l.edge.PublishMsg(ctx, &nats.Msg{
		Subject: bus.Tickets(l.tenant.Name), Header: nats.Header{bus.ChannelHeader: {l.name}, "traceparent": {traceparent}}, Data: data,
	})
	if isFull(err) {
		return errIntakeFull
	}
	return err
}

func isFull(err error) bool {
	const storeFailed, overloaded = 10077, 10167
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == storeFailed || api.ErrorCode == overloaded)
}
