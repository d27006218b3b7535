package audit

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A filter is a query that grows by conditions.
type filter struct {
	query string
	args  []any
}

// andIf adds a condition if it applies. Every ? in the condition stands for arg.
func (f *filter) andIf(applies bool, condition string, arg any) {
	if !applies {
		return
	}
	f.args = append(f.args, arg)
	f.query += " AND " + strings.ReplaceAll(condition, "?", fmt.Sprintf("$%d", len(f.args)))
}

// Search returns the next page of the events that match, in the order of the log.
func (l *Log) Search(ctx context.Context, q *pb.AuditQuery) (*pb.AuditPage, error) {
	f := eventFilter(q)
	rows, err := l.reader.QueryContext(ctx, f.query+` ORDER BY e.id`, f.args...)
	if err != nil {
		return nil, fmt.Errorf("searching the log: %w", err)
	}
	defer rows.Close()
	page := &pb.AuditPage{}
	size := 0
	for size < limit.PageBytes && rows.Next() {
		entry, id, err := scanEntry(rows)
		if err != nil {
			return nil, err
		}
		page.Entries = append(page.Entries, entry)
		page.Cursor = id
		size += proto.Size(entry)
	}
	return page, rows.Err()
}

func eventFilter(q *pb.AuditQuery) filter {
	f := filter{query: selectRows + ` WHERE e.id > $1`, args: []any{q.Cursor}}
	f.andIf(q.Tenant != "", `e.tenant = ?`, q.Tenant)
	f.andIf(q.TicketId != "", `e.ticket_id = ?`, q.TicketId)
	f.andIf(q.Tool != "", `e.tool = ?`, q.Tool)
	f.andIf(q.Skill != "", `e.skill = ?`, q.Skill)
	f.andIf(q.SkillVersion != "", `e.skill_version = ?`, q.SkillVersion)
	f.andIf(q.Kind != "", `e.kind = ?`, q.Kind)
	f.andIf(q.IncidentsOnly, `e.incident = ?`, true)
	f.andIf(q.Since != nil, `e.at >= ?`, q.Since.AsTime().Format(timeLayout))
	f.andIf(q.Until != nil, `e.at < ?`, q.Until.AsTime().Format(timeLayout))
	// A ticket's first events don't know the customer yet, so the match is by ticket.
	f.andIf(q.Customer != "", `(e.tenant, e.ticket_id) IN
		(SELECT tenant, ticket_id FROM events WHERE requester IN (?, lower(?)) OR customer = ?)`, q.Customer)
	return f
}
