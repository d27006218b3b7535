package audit

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// hourLayout is the start of timeLayout.
const hourLayout = "2006-01-02T15"

// moveTicket brings a ticket's standing up to date with a new event, in the same transaction.
func moveTicket(ctx context.Context, tx *sql.Tx, id int64, e *pb.Event) error {
	switch event.Kind(e.Kind) {
	case event.Accepted, event.Rejected, event.Released, event.Outcome:
	default:
		return nil
	}
	// An event's id comes again only after rows were cut out. Verify reports that, and the log must go on.
	_, err := tx.ExecContext(ctx, `INSERT INTO tickets
		SELECT event, tenant, ticket_id, at, accepted, event, status, reason, skill, rank FROM ticket_moves WHERE event = $1
		ON CONFLICT (tenant, ticket_id) DO UPDATE SET latest = excluded.latest, status = excluded.status, reason = excluded.reason,
			skill = excluded.skill, rank = excluded.rank WHERE excluded.rank >= rank
		ON CONFLICT DO NOTHING`, id)
	if err == nil && event.Kind(e.Kind) == event.Accepted {
		_, err = tx.ExecContext(ctx, `UPDATE tickets SET accepted = $1 WHERE tenant = $2 AND ticket_id = $3 AND accepted IS NULL`, id, e.Tenant, e.TicketId)
	}
	return err
}

// Summarise counts a tenant's tickets.
func (l *Log) Summarise(ctx context.Context, q *pb.SummaryQuery) (*pb.Summary, error) {
	s := &pb.Summary{Totals: map[string]int64{}, HandOvers: map[string]int64{}}
	count := func(add func(key, status string, n int64), query string, args ...any) error {
		rows, err := l.reader.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var key, status string
			var n int64
			if err := rows.Scan(&key, &status, &n); err != nil {
				return err
			}
			add(key, status, n)
		}
		return rows.Err()
	}
	const from = ` sum(tickets) FROM tallies WHERE tickets > 0 AND tenant = $1`
	err := count(func(_, status string, n int64) { s.Totals[status] = n }, `SELECT '', status,`+from+` GROUP BY status`, q.Tenant)
	if err != nil || q.Since == nil {
		return s, err
	}
	since := q.Since.AsTime().Format(hourLayout)
	return s, errors.Join(
		count(func(hour, status string, n int64) {
			at, _ := time.Parse(hourLayout, hour) // the log wrote it
			s.Hours = append(s.Hours, &pb.Tally{Hour: timestamppb.New(at), Status: status, Tickets: n})
		}, `SELECT hour, status,`+from+` AND hour >= $2 GROUP BY hour, status`, q.Tenant, since),
		count(func(reason, _ string, n int64) { s.HandOvers[reason] = n },
			`SELECT reason, '',`+from+` AND hour >= $2 AND status = $3 GROUP BY reason`, q.Tenant, since, outcome.Escalated))
}

// checkStandings finds a list or a count that would tell another story than the events.
func checkStandings(ctx context.Context, snapshot *sql.Tx) error {
	// A log in the first format has no list, until the service starts on it.
	var listed bool
	if err := snapshot.QueryRowContext(ctx, `SELECT count(*) > 0 FROM sqlite_schema WHERE lower(name) = 'tickets'`).Scan(&listed); err != nil || !listed {
		return err
	}
	const query = `WITH counted AS (SELECT tenant, substr(received_at, 1, 13), status, reason, count(*) FROM tickets GROUP BY 1, 2, 3, 4),
		kept AS (SELECT * FROM tallies WHERE tickets != 0)
	SELECT EXISTS (SELECT 1 FROM ticket_moves m LEFT JOIN tickets t USING (tenant, ticket_id)
			WHERE t.id IS NULL OR m.rank > t.rank OR m.event < t.id OR m.accepted < coalesce(t.accepted, m.accepted + 1))
		OR EXISTS (SELECT 1 FROM tickets t
			WHERE (tenant, ticket_id, status, reason, skill, rank) IS NOT (SELECT tenant, ticket_id, status, reason, skill, rank FROM ticket_moves WHERE event = t.latest)
			OR (tenant, ticket_id, received_at) IS NOT (SELECT tenant, ticket_id, at FROM events WHERE id = t.id)
			OR accepted IS NOT NULL AND (tenant, ticket_id) IS NOT (SELECT tenant, ticket_id FROM events WHERE id = t.accepted))
		OR EXISTS (SELECT * FROM counted EXCEPT SELECT * FROM kept) OR EXISTS (SELECT * FROM kept EXCEPT SELECT * FROM counted)`
	var differs bool
	if err := snapshot.QueryRowContext(ctx, query).Scan(&differs); err != nil || !differs {
		return err
	}
	return errors.New("the list of tickets doesn't match the events")
}
