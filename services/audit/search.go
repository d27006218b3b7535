package audit

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A filter is a query that grows by conditions, in each of which every ? stands for its one argument.
type filter struct {
	query string
	args  []any
}

func (f *filter) and(applies bool, condition string, arg any) {
	if applies {
		f.args = append(f.args, arg)
		f.query += " AND " + strings.ReplaceAll(condition, "?", fmt.Sprintf("$%d", len(f.args)))
	}
}

// Search returns the next page of the events that match, in the order of the log.
func (l *Log) Search(ctx context.Context, q *pb.AuditQuery) (*pb.AuditPage, error) {
	f := filter{selectRows + ` WHERE e.id > $1`, []any{q.Cursor}}
	f.and(q.Tenant != "", `e.tenant = ?`, q.Tenant)
	f.and(q.TicketId != "", `e.ticket_id = ?`, q.TicketId)
	f.and(q.Tool != "", `e.tool = ?`, q.Tool)
	f.and(q.Skill != "", `e.skill = ?`, q.Skill)
	f.and(q.SkillVersion != "", `e.skill_version = ?`, q.SkillVersion)
	f.and(q.Kind != "", `e.kind = ?`, q.Kind)
	f.and(q.IncidentsOnly, `e.incident = ?`, true)
	f.and(q.Since != nil, `e.at >= ?`, q.Since.AsTime().Format(timeLayout))
	f.and(q.Until != nil, `e.at < ?`, q.Until.AsTime().Format(timeLayout))
	// A ticket's first events don't know the customer yet, so the match is by ticket.
	f.and(q.Customer != "", `(e.tenant, e.ticket_id) IN
		(SELECT tenant, ticket_id FROM events WHERE requester IN (?, lower(?)) OR customer = ?)`, q.Customer)

	rows, err := l.reader.QueryContext(ctx, f.query+` ORDER BY e.id`, f.args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	page := &pb.AuditPage{}
	for size := 0; size < limit.PageBytes && rows.Next(); {
		entry, id, err := scanEntry(rows)
		if err != nil {
			return nil, err
		}
		page.Entries, page.Cursor, size = append(page.Entries, entry), id, size+proto.Size(entry)
	}
	return page, rows.Err()
}

func scanEntry(rows *sql.Rows) (entry *pb.AuditEntry, id int64, err error) {
	r, err := scanRow(rows)
	if err != nil {
		return nil, 0, err
	}
	if entry, err = r.entry(); err != nil {
		return nil, 0, fmt.Errorf("event %d of %s: %w; run `interlock audit verify`", r.seq, r.tenant, err)
	}
	return entry, r.id, nil
}
