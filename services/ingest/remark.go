package ingest

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/dialogue"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// remark puts a message before the approver of each plan in its thread, or ends the plan, before any reader sees the message.
// A plan that has gone ahead meanwhile counts as acted in the thread that the reader gets.
func (in *ingest) remark(ctx context.Context, m *pb.Accepted) error {
	var inTime []*pb.Request
	for _, waiting := range m.Thread.Waiting {
		r := &pb.Remark{Header: waiting.Header, TicketId: m.Header.TicketId, UntrustedInput: inFull(m, limit.RemarkBytes)}
		if dialogue.Read(m).On(m.Thread, waiting).EndsPlan() {
			r.Ends = string(outcome.Superseded)
		}
		receipt, err := bus.Ask[*pb.RemarkReceipt](ctx, in.host.Client, bus.Remarks, r)
		if bus.Unanswered(err) {
			return stage.ErrWait
		} else if err != nil {
			return fmt.Errorf("showing a message to its plan's approver: %w", err)
		}
		if receipt.Ended || receipt.Shown && r.Ends == "" {
			inTime = append(inTime, waiting)
		}
	}
	m.Thread.Acted = m.Thread.Acted || len(inTime) < len(m.Thread.Waiting)
	m.Thread.Waiting = inTime
	return nil
}

// ensureRemarked repeats remark before a message leaves the line, since the first release may have started it and made none.
func (in *ingest) ensureRemarked(ctx context.Context, c conversation, m *pb.Accepted) error {
	if m == nil || c.place(m.Header.GetTicketId()) != 0 {
		return nil
	}
	thread := c.thread(c.Line[0].Identity)
	if len(thread.Waiting) == 0 {
		return nil
	}
	m = c.markRepeats(m)
	m.Thread = thread
	return in.remark(ctx, m)
}
