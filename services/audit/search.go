package audit

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Search returns the next page of the events that match, in the order of the log.
func (l *Log) Search(ctx context.Context, q *pb.AuditQuery) (*pb.AuditPage, error) {
	query, args := selectRows+` WHERE e.id > $1`, []any{q.Cursor}
	and := func(applies bool, condition string, arg any) {
		if applies {
			args = append(args, arg)
			query += " AND " + strings.ReplaceAll(condition, "?", fmt.Sprintf("$%d", len(args)))
		}
	}
	and(q.Tenant != "", `e.tenant = ?`, q.Tenant)
	and(q.TicketId != "", `e.ticket_id = ?`, q.TicketId)
	and(q.Tool != "", `e.tool = ?`, q.Tool)
	and(q.Skill != "", `e.skill = ?`, q.Skill)
	and(q.SkillVersion != "", `e.skill_version = ?`, q.SkillVersion)
	and(q.Kind != "", `e.kind = ?`, q.Kind)
	and(q.IncidentsOnly, `e.incident = ?`, true)
	and(q.Since != nil, `e.at >= ?`, q.Since.AsTime().Format(timeLayout))
	and(q.Until != nil, `e.at < ?`, q.Until.AsTime().Format(timeLayout))
	// A ticket's first events don't know the customer yet, so the match is by ticket.
	and(q.Customer != "", `(e.tenant, e.ticket_id) IN
		(SELECT tenant, ticket_id FROM events WHERE requester IN (?, lower(?)) OR customer = ?)`, q.Customer)

	rows, err := l.reader.QueryContext(ctx, query+` ORDER BY e.id`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	page := &pb.AuditPage{}
	for size := 0; size < limit.PageBytes && rows.Next(); {
		r, err := scanRow(rows)
		if err != nil {
			return nil, err
		}
		entry, err := r.entry()
		if err != nil {
			return nil, fmt.Errorf("event %d of %s: %w; run `interlock audit verify`", r.seq, r.tenant, err)
		}
		page.Entries, page.Cursor, size = append(page.Entries, entry), r.id, size+proto.Size(entry)
	}
	return page, rows.Err()
}
