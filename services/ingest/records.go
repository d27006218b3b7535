package ingest

import (
	"context"

	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const recordFormat = 1

type recordStore struct{ store records.Store }

// ticket lets change edit a ticket's record, and stores it if change returns true.
// The record of an id that was never seen has format 0.
//
// change runs again whenever another instance has stored the record first, and its edit may never be stored.
// So whatever else it does must be safe to repeat, and safe to have done in vain.
func (r recordStore) ticket(ctx context.Context, tenant, id string, change func(*pb.TicketRecord) (bool, error)) (*pb.TicketRecord, error) {
	record := &pb.TicketRecord{}
	return record, r.store.Update(ctx, tenant, id, record, func() (bool, error) {
		if err := records.CheckFormat(record.Format, recordFormat); err != nil || change == nil {
			return false, err
		}
		return change(record)
	})
}

// conversation does the same for a conversation. A ticket that is in none gets an empty one.
func (r recordStore) conversation(ctx context.Context, tenant, id string, change func(conversation) bool) (conversation, error) {
	c := conversation{&pb.ConversationRecord{}}
	if id == "" {
		return c, nil
	}
	return c, r.store.Update(ctx, tenant, id, c.ConversationRecord, func() (bool, error) {
		if err := records.CheckFormat(c.Format, recordFormat); err != nil || change == nil {
			return false, err
		}
		c.Format = recordFormat
		return change(c), nil
	})
}

// appendKeepingLast appends an item to a list in a record, and drops the oldest items so that at most size remain.
func appendKeepingLast[T any](list []T, item T, size int) []T {
	return append(list[max(0, len(list)+1-size):], item)
}
