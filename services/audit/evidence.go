package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// OpenWitness answers from a folder's log, for a restore, during which no service runs.
func OpenWitness(dir string) (witness records.Witness, release func() error) {
	db := sqldb.OpenSQLite(logPath(dir), sqldb.ReadOnly)
	return func(ctx context.Context, q *pb.EvidenceQuery) ([]*pb.Event, error) { return evidence(ctx, db, q) }, db.Close
}

// testify shows tickets only to ingest, through whose hands they have all passed.
func (l *Log) testify(ctx context.Context, q seal.Verified[*pb.EvidenceQuery]) (*pb.Evidence, error) {
	query := q.Message()
	if aboutTickets := query.GetSkillVersion() == "" && query.GetSignedBy() == ""; aboutTickets && !q.By(seal.Ingest) {
		return nil, fmt.Errorf("%s may not ask about tickets", q.Signer())
	}
	events, err := evidence(ctx, l.reader, query)
	return &pb.Evidence{Events: events}, err
}

// evidence takes each kind of event only from the service that decides it.
func evidence(ctx context.Context, db *sql.DB, q *pb.EvidenceQuery) ([]*pb.Event, error) {
	const service = `e.record ->> 'service'`
	find := func(condition string, args ...any) ([]*pb.Event, error) {
		// The plus keeps SQLite from walking the tenant's whole chain, when the index of tickets is shorter.
		return findEvents(ctx, db, selectRows+` WHERE +e.tenant = $1 AND `+condition, append([]any{q.Tenant}, args...))
	}
	switch about := q.About.(type) {
	case *pb.EvidenceQuery_TicketId:
		return find(`e.ticket_id = $2 AND (`+service+` = $3 AND e.kind IN ($4, $5, $6, $7) OR `+service+` = $8 AND e.kind = $9) ORDER BY e.id`,
			about.TicketId, seal.Ingest, event.Accepted, event.Released, event.Redriven, event.Outcome, seal.Extractor, event.Understood)
	case *pb.EvidenceQuery_ConversationDigest:
		unfinished, err := find(`e.id IN (SELECT accepted FROM tickets WHERE tenant = $1 AND status IN ('in_progress', $2)) AND `+service+` = $3 ORDER BY e.id`,
			outcome.AwaitingApproval, seal.Ingest)
		return inConversation(unfinished, about.ConversationDigest), err
	case *pb.EvidenceQuery_SkillVersion:
		moves, err := find(`e.ticket_id IS NULL AND e.skill_version = $2 AND `+service+` = $3 ORDER BY e.id`, about.SkillVersion, seal.Planner)
		for _, e := range moves {
			e.Personal = nil
		}
		return moves, err
	case *pb.EvidenceQuery_SignedBy:
		return findEvents(ctx, db, selectRows+` WHERE e.tenant = $1 AND e.kind = $2 AND e.record ->> '$.facts.tenant' = $3 AND `+service+` = $4
			ORDER BY e.seq LIMIT 1`, []any{systemChain, event.RecordsSigned, q.Tenant, about.SignedBy})
	default:
		return nil, errors.New("the question is about nothing")
	}
}

func inConversation(accepted []*pb.Event, digest string) []*pb.Event {
	return slices.DeleteFunc(accepted, func(e *pb.Event) bool {
		fields := e.Personal.GetFields()
		delete(fields, "subject")
		delete(fields, "body")
		id := fields["conversation_id"].GetStringValue()
		return id == "" || records.KeyDigest(id) != digest
	})
}

func findEvents(ctx context.Context, db *sql.DB, query string, args []any) (events []*pb.Event, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("searching the log: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		entry, _, err := scanEntry(rows)
		if err != nil {
			return nil, err
		}
		events = append(events, entry.Event)
	}
	return events, rows.Err()
}
