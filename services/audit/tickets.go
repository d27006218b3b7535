package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Tickets returns the next page of a tenant's tickets, newest first.
func (l *Log) Tickets(ctx context.Context, q *pb.TicketQuery) (*pb.TicketPage, error) {
	f := ticketFilter(q)
	rows, err := l.reader.QueryContext(ctx, f.query+` ORDER BY t.id DESC`, f.args...)
	if err != nil {
		return nil, fmt.Errorf("listing tickets: %w", err)
	}
	defer rows.Close()

	wanted := int(min(cmp.Or(q.Limit, limit.TicketRows), limit.TicketRows))
	page := &pb.TicketPage{}
	size := 0
	var lastID int64
	for rows.Next() {
		if len(page.Tickets) == wanted || size >= limit.PageBytes {
			page.Cursor = lastID // only when there is a further ticket
			break
		}
		brief, id, err := l.scanBrief(ctx, rows, q.Tenant)
		if err != nil {
			return nil, fmt.Errorf("a ticket of %s: %w; run `interlock audit verify`", q.Tenant, err)
		}
		page.Tickets = append(page.Tickets, brief)
		size += proto.Size(brief)
		lastID = id
	}
	return page, rows.Err()
}

func ticketFilter(q *pb.TicketQuery) filter {
	f := filter{
		query: `SELECT t.id, t.ticket_id, t.received_at, t.status, t.reason, t.skill, e.requester, e.personal, k.key
			FROM tickets t JOIN events e ON e.id = coalesce(t.accepted, t.latest) AND e.tenant = t.tenant
			LEFT JOIN requester_keys k ON k.tenant = e.tenant AND k.requester = e.requester
			WHERE t.tenant = $1 AND t.id < $2`,
		args: []any{q.Tenant, cmp.Or(q.Cursor, math.MaxInt64)},
	}
	f.andIf(q.Status != "", `t.status = ?`, q.Status)
	f.andIf(q.Reason != "", `t.reason = ?`, q.Reason)
	// A search matches the start of a ticket's id, or the whole of its requester.
	f.andIf(q.Search != "", `(substr(t.ticket_id, 1, length(?)) = ?
		OR t.latest IN (SELECT id FROM events WHERE requester IN (?, lower(?))))`, q.Search)
	return f
}

// scanBrief reads one row of ticketFilter's query.
func (l *Log) scanBrief(ctx context.Context, rows *sql.Rows, tenant string) (brief *pb.TicketBrief, id int64, err error) {
	brief = &pb.TicketBrief{Tenant: tenant}
	var accepted row
	var received string
	err = rows.Scan(&id, &brief.TicketId, &received, &brief.Status, &brief.Reason, &brief.Skill,
		&accepted.requester, &accepted.personal, &accepted.key)
	if err != nil {
		return nil, 0, err
	}
	receivedAt, err := time.Parse(timeLayout, received)
	if err != nil {
		return nil, 0, err
	}
	brief.ReceivedAt = timestamppb.New(receivedAt)
	brief.Requester = accepted.requester.String
	if accepted.personal == nil { // erased
		return brief, id, nil
	}

	personal, err := accepted.decryptPersonal()
	if err != nil {
		return nil, 0, err
	}
	setText(brief, personal.Fields["subject"].GetStringValue(), personal.Fields["body"].GetStringValue())
	if brief.Status == outcome.Quarantined {
		if err := l.addSpan(ctx, brief, accepted.key); err != nil {
			return nil, 0, err
		}
	}
	return brief, id, nil
}

// setText gives a brief the start of its ticket's text.
func setText(brief *pb.TicketBrief, subject, body string) {
	separator, maxBytes := " · ", limit.PreviewBytes
	if brief.Status == outcome.Quarantined { // joined as the screen read it, so that the span can be found in it
		separator, maxBytes = "\n", limit.ExcerptBytes
	}
	text := body
	if subject != "" {
		text = subject + separator + body
	}
	brief.UntrustedInput = shorten(text, maxBytes)
	brief.Shortened = len(text) > maxBytes
}

// addSpan adds the part of a quarantined ticket that the injection screen caught. The key is that of the ticket's requester.
func (l *Log) addSpan(ctx context.Context, brief *pb.TicketBrief, key []byte) error {
	const query = `SELECT coalesce(record ->> '$.facts.rule', ''), personal FROM events INDEXED BY events_by_ticket
		WHERE ticket_id = $1 AND tenant = $2 AND kind = $3`
	detection := row{key: key}
	err := l.reader.QueryRowContext(ctx, query, brief.TicketId, brief.Tenant, string(event.Quarantined)).
		Scan(&brief.Rule, &detection.personal)
	if errors.Is(err, sql.ErrNoRows) { // after a crash, the screen's event may arrive later than the outcome
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading what the screen caught: %w", err)
	}
	if detection.personal == nil {
		return nil
	}
	personal, err := detection.decryptPersonal()
	if err != nil {
		return err
	}
	brief.UntrustedSpan = shorten(personal.GetFields()["span"].GetStringValue(), limit.ExcerptBytes)
	return nil
}

func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
