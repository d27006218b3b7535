package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// window is how many rows of the log one page looks at, which keeps each answer quick and small however long the log is.
const window = 2000

// erasable returns the next page of what has personal data and matches. Pages may repeat a ticket.
func (l *Log) erasable(ctx context.Context, query seal.Verified[*pb.ErasureQuery]) (*pb.ErasurePage, error) {
	switch q := query.Message(); {
	case q.Requesters:
		return l.requesters(ctx, q)
	case (q.Customer == "") == (q.Before == nil):
		return nil, errors.New("name either a customer or a time")
	case q.Before != nil:
		return l.olderThan(ctx, q)
	default:
		return l.ofCustomer(ctx, q)
	}
}

// olderThan finds the tickets to which nothing has happened since a time.
func (l *Log) olderThan(ctx context.Context, q *pb.ErasureQuery) (*pb.ErasurePage, error) {
	before, page := q.Before.AsTime().Format(timeLayout), &pb.ErasurePage{}
	var end sql.NullInt64
	const reach = `SELECT iif(min(at) < $2, max(id), NULL) FROM (SELECT id, at FROM events WHERE id > $1 ORDER BY id LIMIT $3)`
	if err := l.reader.QueryRowContext(ctx, reach, q.Cursor, before, window).Scan(&end); err != nil || !end.Valid {
		return page, err
	}
	_, _, err := l.gather(ctx, page, `SELECT id, ticket_id, kind FROM events e NOT INDEXED
		WHERE id > $1 AND id <= $2 AND tenant = $3 AND personal IS NOT NULL AND at < $4
		AND NOT EXISTS (SELECT 1 FROM events INDEXED BY events_by_ticket WHERE ticket_id = e.ticket_id AND tenant = $3 AND at >= $4)`,
		q.Cursor, end.Int64, q.Tenant, before)
	page.Cursor = end.Int64
	return page, err
}

// ofCustomer also finds what a customer sent under the other names that the back office has matched to them.
func (l *Log) ofCustomer(ctx context.Context, q *pb.ErasureQuery) (*pb.ErasurePage, error) {
	const named = `WITH customers (name) AS (
			SELECT $2 UNION SELECT customer FROM events INDEXED BY events_by_requester WHERE requester IN ($2, lower($2)) AND tenant = $1),
		requesters (name) AS (
			SELECT $2 UNION SELECT lower($2) UNION SELECT requester FROM events INDEXED BY events_by_customer
			WHERE customer IN customers AND tenant = $1 AND requester <> ''),
		theirs AS (SELECT * FROM events INDEXED BY events_by_requester WHERE requester IN requesters AND tenant = $1) `
	page := &pb.ErasurePage{}
	var names []byte
	err := l.reader.QueryRowContext(ctx, named+`SELECT json_group_array(name)
		FROM (SELECT requester AS name FROM theirs UNION SELECT customer FROM theirs WHERE customer IS NOT NULL)`, q.Tenant, q.Customer).Scan(&names)
	if err != nil {
		return nil, err
	}
	n, last, err := l.gather(ctx, page, named+`SELECT id, ticket_id, kind FROM theirs WHERE id > $3 ORDER BY id LIMIT $4`, q.Tenant, q.Customer, q.Cursor, window)
	if n == window {
		page.Cursor = last
	}
	return page, errors.Join(err, json.Unmarshal(names, &page.Names))
}

// gather adds rows to a page, and returns their number and the last one's id.
func (l *Log) gather(ctx context.Context, page *pb.ErasurePage, query string, args ...any) (n int, id int64, err error) {
	rows, err := l.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return 0, 0, err
	}
	defer rows.Close()
	for ; rows.Next(); n++ {
		var ticket sql.NullString
		var kind event.Kind
		if err := rows.Scan(&id, &ticket, &kind); err != nil {
			return 0, 0, err
		}
		if isLoose(ticket.String, kind) {
			page.LooseEvents = append(page.LooseEvents, id)
		} else {
			page.TicketIds = append(page.TicketIds, ticket.String)
		}
	}
	slices.Sort(page.TicketIds)
	page.TicketIds = slices.Compact(page.TicketIds)
	return n, id, rows.Err()
}

// isLoose reports whether an event belongs to no ticket. A rejected message may have carried the id of somebody else's.
func isLoose(ticket string, kind event.Kind) bool {
	return ticket == "" || kind == event.Rejected || kind == event.Tried
}
