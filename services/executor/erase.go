package executor

import (
	"context"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// erase removes personal data from the jobs of some tickets, and answers with those that it can't erase yet.
// With OnlyAsk, it gives the same answer and removes nothing.
func (e *executor) erase(ctx context.Context, verified seal.Verified[*pb.Erasure]) (*pb.ErasureReceipt, error) {
	order := verified.Message()
	if order.OnlyAsk {
		open, err := e.ledger.StillOpen(ctx, order.Tenant, order.TicketIds)
		return &pb.ErasureReceipt{OpenTicketIds: open}, err
	}
	open, err := e.ledger.Erase(ctx, order.Tenant, order.TicketIds)
	return &pb.ErasureReceipt{OpenTicketIds: open}, err
}
