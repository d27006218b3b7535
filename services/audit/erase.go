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

// erasedFact lists, in an erasure's event, the places in the chain whose personal data it removed.
const erasedFact = "events"

// erase removes personal data, and says so in the chain in the same commit. So nobody can remove any unnoticed.
func (l *Log) erase(ctx context.Context, order seal.Verified[*pb.Erasure]) (*pb.ErasureReceipt, error) {
	e := order.Message()
	err := l.extend(ctx, func(tx *sql.Tx) ([]*pb.AuditEntry, error) {
		var ids, places, requesters string
		err := tx.QueryRowContext(ctx, `SELECT json_group_array(id), json_group_array(seq), json_group_array(DISTINCT requester) FROM (
				SELECT e.id, e.seq, e.tenant, e.requester FROM json_each($2) j CROSS JOIN events e INDEXED BY events_by_ticket ON e.ticket_id = j.value
				UNION SELECT e.id, e.seq, e.tenant, e.requester FROM json_each($3) j CROSS JOIN events e ON e.id = j.value)
			WHERE tenant = $1 AND requester IS NOT NULL`, e.Tenant, jsonList(e.TicketIds), jsonList(e.LooseEvents)).Scan(&ids, &places, &requesters)
		if err != nil || ids == "[]" {
			return nil, err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE events SET requester = NULL, customer = NULL, personal = NULL
			WHERE id IN (SELECT value FROM json_each($1))`, ids); err != nil {
			return nil, err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM requester_keys AS k WHERE tenant = $1 AND requester IN (SELECT value FROM json_each($2))
			AND NOT EXISTS (SELECT 1 FROM events INDEXED BY events_by_requester WHERE requester = k.requester AND tenant = $1)`, e.Tenant, requesters)
		return []*pb.AuditEntry{{Service: seal.Audit, Event: &pb.Event{
			Id: rand.Text(), At: timestamppb.Now(), Tenant: e.Tenant, Kind: string(event.Erased),
			Facts: event.Facts{erasedFact: places, "tickets": strconv.Itoa(len(e.TicketIds)), "ground": e.Ground, "by": e.By},
		}}}, err
	})
	if err == nil {
		err = sqldb.EmptyWAL(ctx, l.writer)
	}
	return &pb.ErasureReceipt{}, err
}

func jsonList[T string | int64](items []T) string {
	text, _ := json.Marshal(append([]T{}, items...)) // strings and numbers always encode
	return string(text)
}

// blanks marks, by place in each chain, the events whose personal data is gone and that no erasure has yet owned to.
type blanks map[string][]bool

// note takes each chain's entries in order.
func (b blanks) note(entry *pb.AuditEntry) {
	e := entry.Event
	b[e.Tenant] = append(b[e.Tenant], entry.Erased)
	if entry.Service != seal.Audit || event.Kind(e.Kind) != event.Erased {
		return
	}
	var places []int64
	_ = json.Unmarshal([]byte(e.Facts[erasedFact]), &places) // a list that can't be read accounts for nothing
	for _, seq := range places {
		if seq > 0 && seq < entry.Seq {
			b[e.Tenant][seq-1] = false
		}
	}
}

func (b blanks) unaccounted() error {
	for chain, marks := range yamlfile.Sorted(b) {
		if i := slices.Index(marks, true); i >= 0 {
			return fmt.Errorf("event %d of %s: its personal data was removed, and the chain records no such erasure", i+1, chain)
		}
	}
	return nil
}
