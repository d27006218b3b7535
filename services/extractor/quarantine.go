package extractor

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/screen"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// quarantine ends a ticket that the screen has flagged. The result carries the signed ticket, so that a supervisor can release it.
func (e *extractor) quarantine(ctx context.Context, d *stage.Delivery[*pb.Accepted], verdict screen.Verdict) (bus.Message, error) {
	if err := e.warnApprovers(ctx, d.Message()); err != nil {
		return nil, err
	}
	d.Note(event.Event{
		Kind: event.Quarantined, Incident: true, Reason: outcome.Injection,
		Facts:    event.Facts{"rule": verdict.Rule, "score": fmt.Sprintf("%.2f", verdict.Score)},
		Personal: event.Personal{"span": verdict.Span},
	})
	return &pb.Result{Header: d.Header, Outcome: outcome.New(outcome.Quarantined, outcome.Injection), Quarantined: d.Sealed()}, nil
}

// warnApprovers marks a message as quarantined on each of its requester's waiting plans, to which ingest has already added its text.
func (e *extractor) warnApprovers(ctx context.Context, flagged *pb.Accepted) error {
	for _, waiting := range flagged.Thread.GetWaiting() {
		remark := &pb.Remark{Header: waiting.Header, TicketId: flagged.Header.GetTicketId(), Quarantined: true}
		_, err := bus.Ask[*pb.RemarkReceipt](ctx, e.host.Client, bus.Remarks, remark)
		if bus.Unanswered(err) {
			return stage.ErrWait
		}
		if err != nil {
			return fmt.Errorf("marking a remark as quarantined: %w", err)
		}
	}
	return nil
}
