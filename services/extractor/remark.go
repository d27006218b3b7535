package extractor

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// warnApprovers marks a message as quarantined on each of its requester's plans that wait. Ingest has put its text there.
func (e *extractor) warnApprovers(ctx context.Context, flagged *pb.Accepted) error {
	for _, waiting := range flagged.Thread.GetWaiting() {
		remark := &pb.Remark{Header: waiting.Header, TicketId: flagged.Header.GetTicketId(), Quarantined: true}
		_, err := bus.Ask[*pb.RemarkReceipt](ctx, e.host.Client, bus.Remarks, remark)
		if bus.Unanswered(err) {
			return stage.ErrWait
		} else if err != nil {
			return fmt.Errorf("marking a remark as quarantined: %w", err)
		}
	}
	return nil
}
