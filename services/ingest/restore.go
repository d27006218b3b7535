package ingest

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// unseenOutcomes is more than a ticket can have had after a backup. A ticket system drops a seq that it has seen.
const unseenOutcomes = 100

// Restore sees to it that what a tenant's restored records show as unfinished goes to people, and returns how many
// tickets that is. The executor reports each, since only the ledger knows what was done.
// It erases again the tickets that were erased after the backup. No service may be running.
func Restore(ctx context.Context, ops *bus.Client, tenant string, erased []string) (unfinished int, err error) {
	store, err := records.Open(ctx, ops, bus.TicketRecords)
	if err != nil {
		return 0, err
	}
	// Erasing may meet a record that failed its check. It counts as none, and ingest will report it.
	store = store.WithSalvage(func(_ context.Context, _ records.Name, m proto.Message) (bool, error) {
		proto.Reset(m)
		return false, nil
	})
	c, r := conversation{&pb.ConversationRecord{}}, &pb.TicketRecord{}
	if err := store.UpdateEach(ctx, tenant, c.ConversationRecord, c.underWay, func() (bool, error) {
		c.breakOff()
		return true, records.CheckFormat(c.Format, recordFormat)
	}); err != nil {
		return 0, err
	}
	for _, id := range erased {
		if _, err := (recordStore{store}).ticket(ctx, tenant, id, func(r *pb.TicketRecord) (bool, error) {
			return true, recordStore{store}.wipe(ctx, r)
		}); err != nil {
			return 0, err
		}
	}
	countIfUnfinished := func() bool { // runs once for each record, whereas the change runs again after a conflict
		if r.Outcome.GetFinal() {
			return false
		}
		unfinished++
		return true
	}
	err = store.UpdateEach(ctx, tenant, r, countIfUnfinished, func() (bool, error) {
		if err := records.CheckFormat(r.Format, recordFormat); err != nil {
			return false, err
		}
		r.SkippedSeq = max(r.SkippedSeq, r.Outcome.GetSeq()) + unseenOutcomes
		return true, ops.Send(ctx, &pb.Wake{Header: r.Header})
	})
	return unfinished, err
}

// handOverRestored does the same for a ticket that was still on the intake in the backup.
func (in *ingest) handOverRestored(ctx context.Context, h *pb.Header) error {
	if err := in.take(ctx, h.Tenant, h.ConversationId); err != nil {
		return err
	}
	return in.host.Send(ctx, &pb.Wake{Header: h})
}
