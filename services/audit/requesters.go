package audit

import (
	"context"
	"database/sql"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// requesters returns the next page of who sent a tenant's tickets. A ticket whose sender gave no name is listed too.
func (l *Log) requesters(ctx context.Context, q *pb.ErasureQuery) (*pb.ErasurePage, error) {
	const pageEnd = `SELECT max(id) FROM (SELECT id FROM events WHERE id > $1 ORDER BY id LIMIT $2)`
	var end sql.NullInt64
	if err := l.reader.QueryRowContext(ctx, pageEnd, q.Cursor, rowsPerPage).Scan(&end); err != nil {
		return nil, fmt.Errorf("finding the next page of requesters: %w", err)
	}
	if !end.Valid {
		return &pb.ErasurePage{}, nil
	}

	// Only a ticket's acceptance has the whole requester, so no other event is decrypted.
	const query = `SELECT id, coalesce(ticket_id, ''), kind, e.requester, coalesce(customer, ''), iif(kind = $4, personal, NULL), k.key
		FROM events e NOT INDEXED LEFT JOIN requester_keys k USING (tenant, requester)
		WHERE id > $1 AND id <= $2 AND tenant = $3 AND (e.requester <> '' OR customer IS NOT NULL OR (kind = $4 AND personal IS NOT NULL))
		ORDER BY id`
	rows, err := l.reader.QueryContext(ctx, query, q.Cursor, end.Int64, q.Tenant, event.Accepted)
	if err != nil {
		return nil, fmt.Errorf("listing requesters: %w", err)
	}
	defer rows.Close()
	page := &pb.ErasurePage{Cursor: end.Int64}
	size := 0
	for rows.Next() {
		id, logged, err := scanRequester(rows)
		if err != nil {
			return nil, fmt.Errorf("reading the requester of row %d: %w; run `interlock audit verify`", id, err)
		}
		page.Requesters = append(page.Requesters, logged)
		size += proto.Size(logged)
		if size >= limit.PageBytes {
			page.Cursor = id
			break
		}
	}
	return page, rows.Err()
}

// scanRequester returns the row's id even with an error, so that the caller can name the row.
func scanRequester(rows *sql.Rows) (int64, *pb.LoggedRequester, error) {
	var r row
	var kind event.Kind
	logged := &pb.LoggedRequester{}
	if err := rows.Scan(&r.id, &logged.TicketId, &kind, &logged.Name, &logged.Customer, &r.personal, &r.key); err != nil {
		return r.id, nil, err
	}
	if isLoose(logged.TicketId, kind) {
		logged.TicketId = ""
		logged.LooseEvent = r.id
	}
	if r.personal == nil {
		return r.id, logged, nil
	}
	personal, err := r.decryptPersonal()
	if err != nil {
		return r.id, nil, err
	}
	logged.ConversationId = personal.Fields["conversation_id"].GetStringValue()
	given := personal.Fields["requester"].GetStructValue().GetFields()
	logged.Requester = &pb.Requester{
		Id:       given["id"].GetStringValue(),
		Email:    given["email"].GetStringValue(),
		Phone:    given["phone"].GetStringValue(),
		Verified: given["verified"].GetStringValue(),
	}
	return r.id, logged, nil
}
