package audit

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// erasedFact is the fact of an erasure's event that lists, by sequence number, the events whose personal data it removed.
const erasedFact = "events"

// erase removes personal data, and records that in the chain in the same commit. So Verify can tell an erasure from tampering.
func (l *Log) erase(ctx context.Context, order seal.Verified[*pb.Erasure]) (*pb.ErasureReceipt, error) {
	err := l.appendWith(ctx, func(tx *sql.Tx) ([]*pb.AuditEntry, error) { return removePersonal(ctx, tx, order.Message()) })
	if err != nil {
		return nil, err
	}
	return &pb.ErasureReceipt{}, sqldb.EmptyWAL(ctx, l.writer) // the write-ahead log still has the old rows
}

// removePersonal returns the entry that records the erasure, or none if there was nothing to remove.
func removePersonal(ctx context.Context, tx *sql.Tx, order *pb.Erasure) ([]*pb.AuditEntry, error) {
	const find = `SELECT json_group_array(id), json_group_array(seq), json_group_array(DISTINCT requester) FROM (
			SELECT e.id, e.seq, e.tenant, e.requester
				FROM json_each($2) j CROSS JOIN events e INDEXED BY events_by_ticket ON e.ticket_id = j.value
			UNION SELECT e.id, e.seq, e.tenant, e.requester FROM json_each($3) j CROSS JOIN events e ON e.id = j.value)
		WHERE tenant = $1 AND requester IS NOT NULL`
	var rowIDs, sequences, requesters string // JSON arrays
	err := tx.QueryRowContext(ctx, find, order.Tenant, jsonList(order.TicketIds), jsonList(order.LooseEvents)).
		Scan(&rowIDs, &sequences, &requesters)
	if err != nil {
		return nil, fmt.Errorf("finding the events to erase: %w", err)
	}
	if rowIDs == "[]" {
		return nil, nil
	}

	const remove = `UPDATE events SET requester = NULL, customer = NULL, personal = NULL WHERE id IN (SELECT value FROM json_each($1))`
	if _, err := tx.ExecContext(ctx, remove, rowIDs); err != nil {
		return nil, fmt.Errorf("removing personal data: %w", err)
	}
	const deleteUnusedKeys = `DELETE FROM requester_keys AS k WHERE tenant = $1 AND requester IN (SELECT value FROM json_each($2))
		AND NOT EXISTS (SELECT 1 FROM events INDEXED BY events_by_requester WHERE requester = k.requester AND tenant = $1)`
	if _, err := tx.ExecContext(ctx, deleteUnusedKeys, order.Tenant, requesters); err != nil {
		return nil, fmt.Errorf("deleting the keys of erased requesters: %w", err)
	}

	erased := &pb.Event{
		Id:     rand.Text(),
		At:     timestamppb.Now(),
		Tenant: order.Tenant,
		Kind:   string(event.Erased),
		Facts:  event.Facts{erasedFact: sequences, "tickets": strconv.Itoa(len(order.TicketIds)), "ground": order.Ground, "by": order.By},
	}
	return []*pb.AuditEntry{{Service: seal.Audit, Event: erased}}, nil
}

// jsonList encodes no items as [], and never as null.
func jsonList[T string | int64](items []T) string {
	text, _ := json.Marshal(append([]T{}, items...)) // strings and numbers always encode
	return string(text)
}

// unrecordedErasures has a flag for each event of each chain, in order. A flag is set if the event's personal data is gone,
// and no erasure in the chain so far lists the event.
type unrecordedErasures map[string][]bool

// add takes each chain's entries in order.
func (u unrecordedErasures) add(entry *pb.AuditEntry) {
	e := entry.Event
	u[e.Tenant] = append(u[e.Tenant], entry.Erased)
	if entry.Service != seal.Audit || event.Kind(e.Kind) != event.Erased {
		return
	}
	var sequences []int64
	_ = json.Unmarshal([]byte(e.Facts[erasedFact]), &sequences) // a list that can't be read clears no flag
	for _, seq := range sequences {
		if seq > 0 && seq < entry.Seq {
			u[e.Tenant][seq-1] = false
		}
	}
}

// check returns an error for the first flag that is still set.
func (u unrecordedErasures) check() error {
	for chain, flags := range yamlfile.Sorted(u) {
		if i := slices.Index(flags, true); i >= 0 {
			return fmt.Errorf("event %d of %s: its personal data was removed, and the chain records no such erasure", i+1, chain)
		}
	}
	return nil
}
