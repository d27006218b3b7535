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

// remark shows a message to the approver of each plan that waits in its thread, or ends the plan if the message takes it back.
// It runs before the extractor sees the message, so the extractor can't hide one. The executor drops a repeated remark.
//
// A plan that has gone ahead meanwhile is removed from m's thread, which is then marked as having acted.
func (in *ingest) remark(ctx context.Context, m *pb.Accepted) error {
	var reachedInTime []*pb.Request
	for _, waiting := range m.Thread.Waiting {
		remark := &pb.Remark{Header: waiting.Header, TicketId: m.Header.TicketId, UntrustedInput: approverText(m, limit.RemarkBytes)}
		if dialogue.Read(m).BearingOn(m.Thread, waiting).EndsPlan() {
			remark.Ends = string(outcome.Superseded)
		}
		receipt, err := bus.Ask[*pb.RemarkReceipt](ctx, in.host.Client, bus.Remarks, remark)
		if bus.Unanswered(err) {
			return stage.ErrWait
		}
		if err != nil {
			return fmt.Errorf("showing a message to its plan's approver: %w", err)
		}
		if receipt.Ended || (receipt.Shown && remark.Ends == "") {
			reachedInTime = append(reachedInTime, waiting)
		}
	}
	if len(reachedInTime) < len(m.Thread.Waiting) {
		m.Thread.Acted = true
	}
	m.Thread.Waiting = reachedInTime
	return nil
}

// ensureRemarked shows a message to the approvers again before it leaves the line.
// The message may have entered the pipeline under an older version of Interlock, which showed them nothing.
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
