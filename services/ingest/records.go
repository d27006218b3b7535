package ingest

import (
	"context"
	"slices"

	"github.com/interlock/interlock/internal/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const (
	recordFormat = 1
	// rememberedIDs is far more of one conversation's tickets than are ever being accepted at once.
	rememberedIDs = 64
)

type records struct{ store bus.Records }

// ticket lets change edit a ticket's record, and stores it if change returns true.
// The record of an id that was never seen has format 0.
func (r records) ticket(ctx context.Context, h *pb.Header, change func(*pb.TicketRecord) bool) (*pb.TicketRecord, error) {
	record := &pb.TicketRecord{}
	return record, r.store.Update(ctx, h.GetTenant(), h.GetTicketId(), record, func() (bool, error) {
		if err := bus.CheckFormat(record.Format, recordFormat); err != nil {
			return false, err
		}
		return change(record), nil
	})
}

// position returns a ticket's place in its conversation. Asking again gives the same answer.
func (r records) position(ctx context.Context, h *pb.Header, conversation string) (position uint32, err error) {
	if conversation == "" {
		return 1, nil
	}
	c := &pb.ConversationRecord{}
	err = r.store.Update(ctx, h.GetTenant(), conversation, c, func() (bool, error) {
		if i := slices.Index(c.LatestIds, h.GetTicketId()); i >= 0 || c.Format > recordFormat {
			position = c.Tickets - uint32(len(c.LatestIds)-1-i)
			return false, bus.CheckFormat(c.Format, recordFormat)
		}
		c.Format, c.Tickets = recordFormat, c.Tickets+1
		c.LatestIds = append(c.LatestIds[max(0, len(c.LatestIds)+1-rememberedIDs):], h.GetTicketId())
		position = c.Tickets
		return true, nil
	})
	return position, err
}
