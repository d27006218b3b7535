package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// rowsPerPage is how many rows of the log one page looks at, which keeps each answer quick and small however long the log is.
const rowsPerPage = 2000

// findErasable returns the next page of the tickets and loose events that have personal data and match. Pages may repeat a ticket.
func (l *Log) findErasable(ctx context.Context, query seal.Verified[*pb.ErasureQuery]) (*pb.ErasurePage, error) {
	q := query.Message()
	byCustomer, byAge := q.Customer != "", q.Before != nil
	switch {
	case q.Requesters:
		return l.requesters(ctx, q)
	case byCustomer && !byAge:
		return l.ofCustomer(ctx, q)
	case byAge && !byCustomer:
		return l.olderThan(ctx, q)
	default:
		return nil, errors.New("name either a customer or a time")
	}
}

// olderThan finds the tickets to which nothing has happened since a time.
func (l *Log) olderThan(ctx context.Context, q *pb.ErasureQuery) (*pb.ErasurePage, error) {
	before := q.Before.AsTime().Format(timeLayout)
	// The search ends at the first page that has no event from before that time.
	const pageEnd = `SELECT iif(min(at) < $2, max(id), NULL) FROM (SELECT id, at FROM events WHERE id > $1 ORDER BY id LIMIT $3)`
	var end sql.NullInt64
	if err := l.reader.QueryRowContext(ctx, pageEnd, q.Cursor, before, rowsPerPage).Scan(&end); err != nil {
		return nil, fmt.Errorf("finding the next page of old events: %w", err)
	}
	if !end.Valid {
		return &pb.ErasurePage{}, nil
	}

	const old = `SELECT id, ticket_id, kind FROM events e NOT INDEXED
		WHERE id > $1 AND id <= $2 AND tenant = $3 AND personal IS NOT NULL AND at < $4
		AND NOT EXISTS (SELECT 1 FROM events INDEXED BY events_by_ticket WHERE ticket_id = e.ticket_id AND tenant = $3 AND at >= $4)`
	page := &pb.ErasurePage{Cursor: end.Int64}
	if _, _, err := l.addToPage(ctx, page, old, q.Cursor, end.Int64, q.Tenant, before); err != nil {
		return nil, fmt.Errorf("listing old events: %w", err)
	}
	return page, nil
}

// withTheirEvents starts a query in which theirs holds the events of tenant $1 for the person named $2, who may be named as a
// requester or as a customer. It includes what they sent under any other name that the back end has matched to the same customer.
const withTheirEvents = `WITH
	customers (name) AS (
		SELECT $2 UNION SELECT customer FROM events INDEXED BY events_by_requester WHERE requester IN ($2, lower($2)) AND tenant = $1),
	requesters (name) AS (
		SELECT $2 UNION SELECT lower($2) UNION SELECT requester FROM events INDEXED BY events_by_customer
		WHERE customer IN customers AND tenant = $1 AND requester <> ''),
	theirs AS (SELECT * FROM events INDEXED BY events_by_requester WHERE requester IN requesters AND tenant = $1) `

// ofCustomer finds one person's tickets, and all the names under which the log has that person.
func (l *Log) ofCustomer(ctx context.Context, q *pb.ErasureQuery) (*pb.ErasurePage, error) {
	const theirNames = withTheirEvents + `SELECT json_group_array(name)
		FROM (SELECT requester AS name FROM theirs UNION SELECT customer FROM theirs WHERE customer IS NOT NULL)`
	var names []byte
	if err := l.reader.QueryRowContext(ctx, theirNames, q.Tenant, q.Customer).Scan(&names); err != nil {
		return nil, fmt.Errorf("finding a customer's names: %w", err)
	}
	page := &pb.ErasurePage{}
	if err := json.Unmarshal(names, &page.Names); err != nil {
		return nil, fmt.Errorf("decoding a customer's names: %w", err)
	}

	const theirEvents = withTheirEvents + `SELECT id, ticket_id, kind FROM theirs WHERE id > $3 ORDER BY id LIMIT $4`
	count, lastID, err := l.addToPage(ctx, page, theirEvents, q.Tenant, q.Customer, q.Cursor, rowsPerPage)
	if err != nil {
		return nil, fmt.Errorf("listing a customer's events: %w", err)
	}
	if count == rowsPerPage {
		page.Cursor = lastID
	}
	return page, nil
}

// addToPage runs a query that selects events' ids, tickets and kinds. It returns how many there were, and the last one's id.
func (l *Log) addToPage(ctx context.Context, page *pb.ErasurePage, query string, args ...any) (count int, lastID int64, err error) {
	rows, err := l.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return 0, 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var ticket sql.NullString
		var kind event.Kind
		if err := rows.Scan(&lastID, &ticket, &kind); err != nil {
			return 0, 0, err
		}
		if isLoose(ticket.String, kind) {
			page.LooseEvents = append(page.LooseEvents, lastID)
		} else {
			page.TicketIds = append(page.TicketIds, ticket.String)
		}
		count++
	}
	slices.Sort(page.TicketIds)
	page.TicketIds = slices.Compact(page.TicketIds)
	return count, lastID, rows.Err()
}

// isLoose reports whether an event belongs to no ticket, and so is erased by itself.
// A message that was rejected or only tried may have carried the id of somebody else's ticket.
func isLoose(ticket string, kind event.Kind) bool {
	return ticket == "" || kind == event.Rejected || kind == event.Tried
}
