package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// OpenLogReader answers questions for evidence straight from a folder's log. It is for a restore, during which no service runs.
func OpenLogReader(dir string) (reader records.LogReader, release func() error) {
	db := sqldb.OpenSQLite(logPath(dir), sqldb.ReadOnly)
	reader = func(ctx context.Context, q *pb.EvidenceQuery) ([]*pb.Event, error) { return findEvidence(ctx, db, q) }
	return reader, db.Close
}

// answerEvidence gives a service the events against which it checks or rebuilds its records on the bus.
// Only ingest may ask about tickets, since it has seen them all already.
func (l *Log) answerEvidence(ctx context.Context, verified seal.Verified[*pb.EvidenceQuery]) (*pb.Evidence, error) {
	q := verified.Message()
	aboutTickets := q.GetSkillVersion() == "" && q.GetSignedBy() == ""
	if aboutTickets && !verified.By(seal.Ingest) {
		return nil, fmt.Errorf("%s may not ask about tickets", verified.Signer())
	}
	events, err := findEvidence(ctx, l.reader, q)
	if err != nil {
		return nil, err
	}
	return &pb.Evidence{Events: events}, nil
}

// findEvidence takes each kind of event only from the service that decides it.
func findEvidence(ctx context.Context, db *sql.DB, q *pb.EvidenceQuery) ([]*pb.Event, error) {
	switch about := q.About.(type) {
	case *pb.EvidenceQuery_TicketId:
		return ticketHistory(ctx, db, q.Tenant, about.TicketId)
	case *pb.EvidenceQuery_ConversationDigest:
		return unfinishedInConversation(ctx, db, q.Tenant, about.ConversationDigest)
	case *pb.EvidenceQuery_SkillVersion:
		return skillHistory(ctx, db, q.Tenant, about.SkillVersion)
	case *pb.EvidenceQuery_SignedBy:
		return firstRecordsSigned(ctx, db, q.Tenant, about.SignedBy)
	default:
		return nil, errors.New("the question is about nothing")
	}
}

// selectTenantRows starts a query of the events of tenant $1.
// The plus keeps SQLite from walking the tenant's whole chain, when the index of tickets is shorter.
const selectTenantRows = selectRows + ` WHERE +e.tenant = $1 `

func ticketHistory(ctx context.Context, db *sql.DB, tenant, ticket string) ([]*pb.Event, error) {
	const query = selectTenantRows + `AND e.ticket_id = $2
		AND ((e.record ->> 'service' = $3 AND e.kind IN ($4, $5, $6, $7)) OR (e.record ->> 'service' = $8 AND e.kind = $9))
		ORDER BY e.id`
	return queryEvents(ctx, db, query, tenant, ticket,
		seal.Ingest, event.Accepted, event.Released, event.Redriven, event.Outcome,
		seal.Extractor, event.Understood)
}

// unfinishedInConversation returns the acceptances of a conversation's unfinished tickets, without their text.
// A conversation's id is personal data, so it can be compared only after decryption.
func unfinishedInConversation(ctx context.Context, db *sql.DB, tenant, digest string) ([]*pb.Event, error) {
	const query = selectTenantRows + `AND e.id IN (SELECT accepted FROM tickets WHERE tenant = $1 AND status IN ('in_progress', $2))
		AND e.record ->> 'service' = $3 ORDER BY e.id`
	unfinished, err := queryEvents(ctx, db, query, tenant, outcome.AwaitingApproval, seal.Ingest)
	if err != nil {
		return nil, err
	}
	var found []*pb.Event
	for _, accepted := range unfinished {
		fields := accepted.Personal.GetFields()
		id := fields["conversation_id"].GetStringValue()
		if id == "" || records.KeyDigest(id) != digest {
			continue
		}
		delete(fields, "subject")
		delete(fields, "body")
		found = append(found, accepted)
	}
	return found, nil
}

// skillHistory returns the planner's events about one version of a learned skill, without personal data.
func skillHistory(ctx context.Context, db *sql.DB, tenant, version string) ([]*pb.Event, error) {
	const query = selectTenantRows + `AND e.ticket_id IS NULL AND e.skill_version = $2 AND e.record ->> 'service' = $3 ORDER BY e.id`
	events, err := queryEvents(ctx, db, query, tenant, version, seal.Planner)
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		e.Personal = nil
	}
	return events, nil
}

// firstRecordsSigned returns the event, if there is one, since which a service has signed all its records of a tenant.
func firstRecordsSigned(ctx context.Context, db *sql.DB, tenant, service string) ([]*pb.Event, error) {
	const query = selectRows + ` WHERE e.tenant = $1 AND e.kind = $2 AND e.record ->> '$.facts.tenant' = $3
		AND e.record ->> 'service' = $4 ORDER BY e.seq LIMIT 1`
	return queryEvents(ctx, db, query, systemChain, event.RecordsSigned, tenant, service)
}

func queryEvents(ctx context.Context, db *sql.DB, query string, args ...any) ([]*pb.Event, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("searching the log: %w", err)
	}
	defer rows.Close()
	var events []*pb.Event
	for rows.Next() {
		entry, _, err := scanEntry(rows)
		if err != nil {
			return nil, err
		}
		events = append(events, entry.Event)
	}
	return events, rows.Err()
}
