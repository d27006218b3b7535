package ingest

import (
	"context"
	"log/slog"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// enter sends a ticket on its way, or leaves it in its conversation's line for the ticket before it to send.
func (in *ingest) enter(ctx context.Context, m *pb.Accepted, join func(conversation) bool) error {
	h := m.Header
	if h.ConversationId == "" {
		return in.host.Send(ctx, m)
	}
	c, err := in.records.conversation(ctx, h.Tenant, h.ConversationId, join)
	switch place := c.place(h.TicketId); {
	case err != nil || place > 0:
		return err
	case place < 0:
		why := outcome.Stopf(outcome.WithPerson, "too many of its messages wait their turn")
		if h.Attempt > 1 {
			why = outcome.Stopf(outcome.WithPerson, "later messages have followed it")
		}
		return in.host.Send(ctx, &pb.Result{Header: h, Outcome: why.Ending()})
	default:
		return in.start(ctx, c, m)
	}
}

// start sends the first in the line. A tenant that only simulates never speaks, so each of its messages stands alone.
func (in *ingest) start(ctx context.Context, c conversation, m *pb.Accepted) error {
	if m.Arrival.Position = c.Line[0].Position; in.host.Config.Tenants[m.Header.Tenant].Live {
		m = c.markRepeats(m)
		thread, err := in.awaitDelivery(ctx, m.Header, c.thread(c.Line[0].Identity))
		if err != nil {
			return err
		}
		m.Thread = thread
		if err := in.remark(ctx, m); err != nil {
			return err
		}
	}
	return in.host.Send(ctx, m)
}

// passTurn follows each outcome. After a crash, the result comes again and so does this.
func (in *ingest) passTurn(ctx context.Context, result *pb.Result, o *pb.Outcome, prompt *pb.Prompt) error {
	c, err := in.records.conversation(ctx, o.Tenant, o.ConversationId, func(c conversation) bool {
		return c.pass(&pb.Request{Header: result.Header, State: result.State}, o, prompt)
	})
	if err != nil || len(c.Line) == 0 || c.PassedBy != nameOf(o) {
		return err
	}
	next, err := in.acceptedTicket(ctx, o.Tenant, c.Line[0].TicketId, nil)
	if err != nil || next.Message == nil {
		return err
	}
	return in.start(ctx, c, next.Message)
}

// take gives a conversation to people. It works during a halt.
func (in *ingest) take(ctx context.Context, tenant, id string) error {
	c, err := in.records.conversation(ctx, tenant, id, func(c conversation) bool {
		c.TakenAt = timestamppb.Now()
		return true
	})
	for _, t := range c.Threads {
		for _, waiting := range t.Waiting {
			if _, err := bus.Ask[*pb.RemarkReceipt](ctx, in.host.Client, bus.Remarks, &pb.Remark{Header: waiting.Header, Ends: string(outcome.WithPerson)}); err != nil {
				slog.Warn("withdrawing an approval; its plan will be stopped when it is decided", "tenant", tenant, "error", err)
			}
		}
	}
	return err
}
