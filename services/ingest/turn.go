package ingest

import (
	"context"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// sendOrQueue lets join add a ticket to its conversation's line, and sends the ticket to the extractor if it is first.
// Otherwise endTurn sends it later. A ticket that join leaves out of the line goes to a person.
func (in *ingest) sendOrQueue(ctx context.Context, m *pb.Accepted, join func(conversation) bool) error {
	h := m.Header
	if h.ConversationId == "" {
		return in.host.Send(ctx, m)
	}
	c, err := in.records.conversation(ctx, h.Tenant, h.ConversationId, join)
	if err != nil {
		return err
	}
	switch place := c.place(h.TicketId); {
	case place == 0:
		return in.startTurn(ctx, c, m)
	case place > 0:
		return nil
	}
	why := outcome.Stopf(outcome.WithPerson, "too many of its messages wait their turn")
	if h.Attempt > 1 {
		why = outcome.Stopf(outcome.WithPerson, "later messages have followed it")
	}
	return in.host.Send(ctx, &pb.Result{Header: h, Outcome: why.Ending()})
}

// startTurn sends the first ticket in the line to the extractor, together with its requester's thread.
func (in *ingest) startTurn(ctx context.Context, c conversation, m *pb.Accepted) error {
	turn := c.Line[0]
	m.Arrival.Position = turn.Position
	if !in.host.Config.Tenants[m.Header.Tenant].Live { // in shadow mode no reply goes out, so no message is an answer to one
		return in.host.Send(ctx, m)
	}
	m = c.markRepeats(m)
	thread, err := in.awaitDelivery(ctx, m.Header, c.thread(turn.Identity))
	if err != nil {
		return err
	}
	m.Thread = thread
	if err := in.remark(ctx, m); err != nil {
		return err
	}
	return in.host.Send(ctx, m)
}

// endTurn notes an outcome in its conversation, and starts the next ticket in the line.
func (in *ingest) endTurn(ctx context.Context, result *pb.Result, o *pb.Outcome, prompt *pb.Prompt) error {
	c, err := in.records.conversation(ctx, o.Tenant, o.ConversationId, func(c conversation) bool {
		return c.noteOutcome(&pb.Request{Header: result.Header, State: result.State}, o, prompt)
	})
	if err != nil {
		return err
	}
	// Only the outcome that last shortened the line starts the next ticket. It does so again if its result is redelivered.
	if len(c.Line) == 0 || c.PassedBy != outcomeKey(o) {
		return nil
	}
	next, err := in.acceptedTicket(ctx, o.Tenant, c.Line[0].TicketId, nil)
	if err != nil || next.Message == nil {
		return err
	}
	return in.startTurn(ctx, c, next.Message)
}
