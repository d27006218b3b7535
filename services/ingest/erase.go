package ingest

import (
	"context"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var errTicketOpen = errors.New("the ticket is open")

// erase wipes the personal data of the tickets that have ended, and lists those that it left because they are open.
func (in *ingest) erase(ctx context.Context, verified seal.Verified[*pb.Erasure]) (*pb.ErasureReceipt, error) {
	order := verified.Message()
	receipt := &pb.ErasureReceipt{}
	for _, id := range order.TicketIds {
		err := in.eraseTicket(ctx, order.Tenant, id)
		if errors.Is(err, errTicketOpen) {
			receipt.OpenTicketIds = append(receipt.OpenTicketIds, id)
		} else if err != nil {
			return nil, err
		}
	}
	return receipt, nil
}

func (in *ingest) eraseTicket(ctx context.Context, tenant, id string) error {
	_, err := in.records.ticket(ctx, tenant, id, func(r *pb.TicketRecord) (bool, error) {
		if !exists(r) || r.Erased {
			return false, nil
		}
		c, err := in.records.conversation(ctx, tenant, r.ConversationId, nil)
		if err != nil {
			return false, err
		}
		if !r.Outcome.GetFinal() || c.awaits(id) {
			return false, errTicketOpen
		}
		return true, in.records.wipe(ctx, r)
	})
	return err
}

// wipe removes a ticket from its conversation and its sender's reply counts, and then empties its record for the caller to store.
// The record goes last because it alone says where the rest is. wipe is safe to repeat.
func (s recordStore) wipe(ctx context.Context, r *pb.TicketRecord) error {
	if h := r.Header; h != nil {
		if _, err := s.conversation(ctx, h.Tenant, h.ConversationId, func(c conversation) bool { return c.forget(h) }); err != nil {
			return err
		}
		// A count holds no personal data, but its subject on the bus is a digest of the sender's name.
		inConversation, claimed, proven := countKeys(h.Requester, h.ConversationId)
		for _, key := range []string{inConversation, claimed, proven} {
			if err := s.store.Delete(ctx, h.Tenant, key, &pb.ReplyCount{}); err != nil {
				return fmt.Errorf("deleting a reply count: %w", err)
			}
		}
	}
	last := r.Outcome
	r.Outcome = &pb.Outcome{
		Tenant:   last.GetTenant(),
		TicketId: last.GetTicketId(),
		Seq:      last.GetSeq(),
		Final:    true,
		Status:   last.GetStatus(),
		Reason:   last.GetReason(),
	}
	r.Format = recordFormat
	r.Erased = true
	r.Digest = nil
	r.ConversationId = ""
	r.Header = nil
	r.Message = nil
	r.Quarantined = nil
	r.Stranded = nil
	return nil
}
