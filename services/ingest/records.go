package ingest

import (
	"context"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/hosting"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// recordFormat is the version of the records that ingest writes.
const recordFormat = 1

// A recordStore reads and edits the records of tickets and conversations, by compare-and-swap.
type recordStore struct{ store records.Store }

// openRecords returns once every record is signed with ingest's present key.
func openRecords(ctx context.Context, h *hosting.Host) (records.Store, error) {
	store, err := records.Open(ctx, h.Client, bus.TicketRecords)
	if err != nil {
		return records.Store{}, err
	}
	store = store.WithFallback(rebuilder{h.Client}.rebuild)
	for tenant := range h.Config.Tenants {
		if err := store.Resign(ctx, tenant, checkUnsigned); err != nil {
			return records.Store{}, err
		}
	}
	return store, nil
}

// A ticketChange edits a ticket's record, and reports whether to store it.
//
// It runs again whenever another replica has stored the record first, and its edit may never be stored.
// So whatever else it does must be safe to repeat, and safe to have done in vain.
type ticketChange func(*pb.TicketRecord) (store bool, err error)

// ticket returns a ticket's record, after applying change unless that is nil. The record of an id that was never seen has format 0.
func (s recordStore) ticket(ctx context.Context, tenant, id string, change ticketChange) (*pb.TicketRecord, error) {
	record := &pb.TicketRecord{}
	err := s.store.Update(ctx, tenant, id, record, func() (bool, error) {
		if err := records.CheckFormat(record.Format, recordFormat); err != nil {
			return false, err
		}
		if change == nil {
			return false, nil
		}
		return change(record)
	})
	return record, err
}

// conversation does the same for a conversation's record. An empty id, as of a ticket that is in none, gives an empty record.
func (s recordStore) conversation(ctx context.Context, tenant, id string, change func(conversation) bool) (conversation, error) {
	c := conversation{&pb.ConversationRecord{}}
	if id == "" {
		return c, nil
	}
	err := s.store.Update(ctx, tenant, id, c.ConversationRecord, func() (bool, error) {
		if err := records.CheckFormat(c.Format, recordFormat); err != nil {
			return false, err
		}
		if change == nil {
			return false, nil
		}
		c.Format = recordFormat
		return change(c), nil
	})
	return c, err
}

// appendKeepingLast appends an item to a list in a record, and drops the oldest items so that at most size remain.
func appendKeepingLast[T any](list []T, item T, size int) []T {
	return append(list[max(0, len(list)+1-size):], item)
}

// exists reports whether a ticket's record was stored. For an id that was never seen, the store gives an empty one.
func exists(r *pb.TicketRecord) bool { return r.Format != 0 }
