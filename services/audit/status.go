package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// updateTicketStatus brings the table of tickets up to date with a new event, in the event's own transaction.
// migrations/2_tickets.sql describes that table, and the view ticket_moves of the events that give a ticket a status.
func updateTicketStatus(ctx context.Context, tx *sql.Tx, rowID int64, e *pb.Event) error {
	kind := event.Kind(e.Kind)
	if kind != event.Accepted && kind != event.Rejected && kind != event.Released && kind != event.Outcome {
		return nil
	}
	// The last clause is for a row id that comes again, which happens only after rows were cut out of the log.
	// Verify reports that, and the service must go on.
	const upsert = `INSERT INTO tickets
		SELECT event, tenant, ticket_id, at, accepted, event, status, reason, skill, rank FROM ticket_moves WHERE event = $1
		ON CONFLICT (tenant, ticket_id) DO UPDATE SET latest = excluded.latest, status = excluded.status, reason = excluded.reason,
			skill = excluded.skill, rank = excluded.rank WHERE excluded.rank >= rank
		ON CONFLICT DO NOTHING`
	if _, err := tx.ExecContext(ctx, upsert, rowID); err != nil {
		return fmt.Errorf("updating a ticket's status: %w", err)
	}
	if kind != event.Accepted {
		return nil
	}
	// The acceptance has the ticket's text, and may arrive after an event that outranks it.
	const setAccepted = `UPDATE tickets SET accepted = $1 WHERE tenant = $2 AND ticket_id = $3 AND accepted IS NULL`
	if _, err := tx.ExecContext(ctx, setAccepted, rowID, e.Tenant, e.TicketId); err != nil {
		return fmt.Errorf("linking a ticket to its acceptance: %w", err)
	}
	return nil
}

// statusesDiffer is true if the tables tickets and tallies don't follow from the events.
const statusesDiffer = `
	WITH counted AS (SELECT tenant, substr(received_at, 1, 13), status, reason, count(*) FROM tickets GROUP BY 1, 2, 3, 4),
		kept AS (SELECT * FROM tallies WHERE tickets != 0)
	SELECT
		-- an event that its ticket's row has missed
		EXISTS (SELECT 1 FROM ticket_moves m LEFT JOIN tickets t USING (tenant, ticket_id)
			WHERE t.id IS NULL OR m.rank > t.rank OR m.event < t.id OR m.accepted < coalesce(t.accepted, m.accepted + 1))
		-- a ticket's row that differs from the events that it names
		OR EXISTS (SELECT 1 FROM tickets t
			WHERE (tenant, ticket_id, status, reason, skill, rank)
				IS NOT (SELECT tenant, ticket_id, status, reason, skill, rank FROM ticket_moves WHERE event = t.latest)
			OR (tenant, ticket_id, received_at) IS NOT (SELECT tenant, ticket_id, at FROM events WHERE id = t.id)
			OR (accepted IS NOT NULL AND (tenant, ticket_id) IS NOT (SELECT tenant, ticket_id FROM events WHERE id = t.accepted)))
		-- a tally that is not the number of its tickets
		OR EXISTS (SELECT * FROM counted EXCEPT SELECT * FROM kept)
		OR EXISTS (SELECT * FROM kept EXCEPT SELECT * FROM counted)`

// checkTicketStatuses returns an error if the list of tickets or their counts were edited. The chains don't cover those.
func checkTicketStatuses(ctx context.Context, snapshot *sql.Tx) error {
	var hasTable bool
	err := snapshot.QueryRowContext(ctx, `SELECT count(*) > 0 FROM sqlite_schema WHERE lower(name) = 'tickets'`).Scan(&hasTable)
	if err != nil {
		return fmt.Errorf("looking for the list of tickets: %w", err)
	}
	if !hasTable { // a log in the first format gets it when the service next starts
		return nil
	}
	var differs bool
	if err := snapshot.QueryRowContext(ctx, statusesDiffer).Scan(&differs); err != nil {
		return fmt.Errorf("comparing the list of tickets with the events: %w", err)
	}
	if differs {
		return errors.New("the list of tickets doesn't match the events")
	}
	return nil
}
