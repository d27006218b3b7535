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
	f := filter{`SELECT t.id, t.ticket_id, t.received_at, t.status, t.reason, t.skill, e.requester, e.personal, k.key
		FROM tickets t JOIN events e ON e.id = coalesce(t.accepted, t.latest) AND e.tenant = t.tenant
		LEFT JOIN requester_keys k ON k.tenant = e.tenant AND k.requester = e.requester
		WHERE t.tenant = $1 AND t.id < $2`, []any{q.Tenant, cmp.Or(q.Cursor, math.MaxInt64)}}
	f.and(q.Status != "", `t.status = ?`, q.Status)
	f.and(q.Reason != "", `t.reason = ?`, q.Reason)
	f.and(q.Search != "", `(substr(t.ticket_id, 1, length(?)) = ? OR t.latest IN (SELECT id FROM events WHERE requester IN (?, lower(?))))`, q.Search)
	rows, err := l.reader.QueryContext(ctx, f.query+` ORDER BY t.id DESC`, f.args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	page, wanted := &pb.TicketPage{}, int(min(cmp.Or(q.Limit, limit.TicketRows), limit.TicketRows))
	for size, last := 0, int64(0); rows.Next(); {
		if len(page.Tickets) == wanted || size >= limit.PageBytes {
			page.Cursor = last
			break
		}
		t := &pb.TicketBrief{Tenant: q.Tenant}
		if last, err = l.scanBrief(ctx, rows, t); err != nil {
			return nil, fmt.Errorf("a ticket of %s: %w; run `interlock audit verify`", q.Tenant, err)
		}
		page.Tickets, size = append(page.Tickets, t), size+proto.Size(t)
	}
	return page, rows.Err()
}

func (l *Log) scanBrief(ctx context.Context, rows *sql.Rows, t *pb.TicketBrief) (id int64, err error) {
	var r row
	var received string
	if err := rows.Scan(&id, &t.TicketId, &received, &t.Status, &t.Reason, &t.Skill, &r.requester, &r.personal, &r.key); err != nil {
		return 0, err
	}
	at, err := time.Parse(timeLayout, received)
	if t.ReceivedAt, t.Requester = timestamppb.New(at), r.requester.String; err != nil || r.personal == nil {
		return id, err
	}
	personal, err := r.decrypt()
	if err != nil {
		return 0, err
	}
	subject, body := personal.Fields["subject"].GetStringValue(), personal.Fields["body"].GetStringValue()
	separator, maxBytes := " · ", limit.BriefBytes
	if t.Status == outcome.Quarantined { // as the screen read it, so that the span is found in it
		separator, maxBytes = "\n", limit.ExcerptBytes
	}
	if subject != "" {
		body = subject + separator + body
	}
	if t.UntrustedInput, t.Shortened = shorten(body, maxBytes), len(body) > maxBytes; t.Status != outcome.Quarantined {
		return id, nil
	}
	return id, l.addSpan(ctx, t, r.key)
}

// addSpan reads what the screen caught, which is under the same requester's key as the ticket's text.
func (l *Log) addSpan(ctx context.Context, t *pb.TicketBrief, key []byte) error {
	r := row{key: key}
	err := l.reader.QueryRowContext(ctx, `SELECT coalesce(record ->> '$.facts.rule', ''), personal FROM events INDEXED BY events_by_ticket
		WHERE ticket_id = $1 AND tenant = $2 AND kind = $3`, t.TicketId, t.Tenant, string(event.Quarantined)).Scan(&t.Rule, &r.personal)
	if errors.Is(err, sql.ErrNoRows) { // after a crash, it may arrive later than the outcome
		return nil
	} else if err != nil || r.personal == nil {
		return err
	}
	personal, err := r.decrypt()
	t.UntrustedSpan = shorten(personal.GetFields()["span"].GetStringValue(), limit.ExcerptBytes)
	return err
}

func shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
