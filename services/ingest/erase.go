package ingest

import (
	"context"
	"errors"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var errOpen = errors.New("the ticket is open")

func (in *ingest) erase(ctx context.Context, order seal.Verified[*pb.Erasure]) (*pb.ErasureReceipt, error) {
	receipt := &pb.ErasureReceipt{}
	for _, id := range order.Message().TicketIds {
		if err := in.eraseTicket(ctx, order.Message().Tenant, id); errors.Is(err, errOpen) {
			receipt.OpenTicketIds = append(receipt.OpenTicketIds, id)
		} else if err != nil {
			return nil, err
		}
	}
	return receipt, nil
}

func (in *ingest) eraseTicket(ctx context.Context, tenant, id string) error {
	_, err := in.records.ticket(ctx, tenant, id, func(r *pb.TicketRecord) (bool, error) {
		if r.Format == 0 || r.Erased {
			return false, nil
		}
		c, err := in.records.conversation(ctx, tenant, r.ConversationId, nil)
		if err != nil {
			return false, err
		} else if !r.Outcome.GetFinal() || c.awaits(id) {
			return false, errOpen
		}
		return true, in.records.wipe(ctx, r)
	})
	return err
}

// wipe removes a ticket from the other records to which its own leads, and then empties that for the caller to store.
func (r recordStore) wipe(ctx context.Context, record *pb.TicketRecord) error {
	if h := record.Header; h != nil {
		if _, err := r.conversation(ctx, h.Tenant, h.ConversationId, func(c conversation) bool { return c.forget(h) }); err != nil {
			return err
		}
		inConversation, claimed, proven := countKeys(h.Requester, h.ConversationId) // which are digests of the sender
		for _, key := range []string{inConversation, claimed, proven} {
			if err := r.store.Delete(ctx, h.Tenant, key, &pb.ReplyCount{}); err != nil {
				return err
			}
		}
	}
	o := record.Outcome
	record.Outcome = &pb.Outcome{Tenant: o.GetTenant(), TicketId: o.GetTicketId(), Seq: o.GetSeq(), Final: true, Status: o.GetStatus(), Reason: o.GetReason()}
	record.Format, record.Erased, record.Digest, record.ConversationId = recordFormat, true, nil, ""
	record.Header, record.Message, record.Quarantined, record.Stranded = nil, nil, nil, nil
	return nil
}
