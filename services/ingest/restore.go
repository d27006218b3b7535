package ingest

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// unseenOutcomes is more outcomes than a ticket can have had after a backup. A restored ticket skips that many numbers,
// because a ticket system drops an outcome whose seq it has seen.
const unseenOutcomes = 100

// Restore hands over to people whatever a tenant's restored records show as unfinished, and returns how many tickets that is.
// The executor reports each of them, since only the ledger knows what was done.
// Restore also erases again the tickets that were erased after the backup. No service may be running.
func Restore(ctx context.Context, ops *bus.Client, tenant string, erased []string) (unfinished int, err error) {
	store, err := records.Open(ctx, ops, bus.TicketRecords)
	if err != nil {
		return 0, err
	}
	// Erasing may meet a record that fails its check. Treat it as missing: ingest will report it.
	store = store.WithFallback(func(_ context.Context, _ records.Name, m proto.Message) (bool, error) {
		proto.Reset(m)
		return false, nil
	})
	restored := recordStore{store}
	if err := restored.resetConversations(ctx, tenant); err != nil {
		return 0, fmt.Errorf("handing over unfinished conversations: %w", err)
	}
	for _, id := range erased {
		_, err := restored.ticket(ctx, tenant, id, func(r *pb.TicketRecord) (bool, error) { return true, restored.wipe(ctx, r) })
		if err != nil {
			return 0, fmt.Errorf("erasing a ticket again: %w", err)
		}
	}
	unfinished, err = restored.wakeUnfinished(ctx, ops, tenant)
	if err != nil {
		return unfinished, fmt.Errorf("handing over unfinished tickets: %w", err)
	}
	return unfinished, nil
}

func (s recordStore) resetConversations(ctx context.Context, tenant string) error {
	c := conversation{&pb.ConversationRecord{}}
	return s.store.UpdateEach(ctx, tenant, c.ConversationRecord, c.inProgress, func() (bool, error) {
		c.resetForPeople()
		return true, records.CheckFormat(c.Format, recordFormat)
	})
}

// wakeUnfinished asks the executor to end each ticket that has no final outcome, and returns their number.
func (s recordStore) wakeUnfinished(ctx context.Context, ops *bus.Client, tenant string) (unfinished int, err error) {
	r := &pb.TicketRecord{}
	countIfUnfinished := func() bool { // runs once for each record, whereas the change runs again after a conflict
		if r.Outcome.GetFinal() {
			return false
		}
		unfinished++
		return true
	}
	err = s.store.UpdateEach(ctx, tenant, r, countIfUnfinished, func() (bool, error) {
		if err := records.CheckFormat(r.Format, recordFormat); err != nil {
			return false, err
		}
		r.SkippedSeq = max(r.SkippedSeq, r.Outcome.GetSeq()) + unseenOutcomes
		return true, ops.Send(ctx, &pb.Wake{Header: r.Header}) // the bus drops a repeat
	})
	return unfinished, err
}

// handOverRestored does what Restore does, for a ticket that was still on the intake in the backup.
func (in *ingest) handOverRestored(ctx context.Context, h *pb.Header) error {
	if err := in.take(ctx, h.Tenant, h.ConversationId); err != nil {
		return err
	}
	return in.host.Send(ctx, &pb.Wake{Header: h})
}
