package audit

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const (
	recordFormat = 1
	// timeLayout has a fixed width, so that text order is time order.
	timeLayout = "2006-01-02T15:04:05.000000Z"
)

// A hashedEvent is the JSON in the column record, which is what the chain covers. It is hashed as stored, and never encoded again.
type hashedEvent struct {
	Format       int               `json:"format"`
	Tenant       string            `json:"tenant"`
	Seq          int64             `json:"seq"`
	ID           string            `json:"id"`
	At           string            `json:"at"`
	Service      string            `json:"service"`
	TicketID     string            `json:"ticket_id,omitempty"`
	Kind         string            `json:"kind"`
	Incident     bool              `json:"incident,omitempty"`
	Reason       string            `json:"reason,omitempty"`
	Skill        string            `json:"skill,omitempty"`
	SkillVersion string            `json:"skill_version,omitempty"`
	Tool         string            `json:"tool,omitempty"`
	Facts        map[string]string `json:"facts,omitempty"`
	Traceparent  string            `json:"traceparent,omitempty"`
	// PersonalDigest is salted by the nonce of the ciphertext, so it says nothing once that is erased.
	PersonalDigest string `json:"personal_digest,omitempty"`
}

// A row is one event as the database holds it.
type row struct {
	// id orders the rows of all chains, and seq those of the tenant's chain.
	id, seq int64
	tenant  string
	// text is a hashedEvent, and hash is that of the chain up to and including it, in hex.
	text, hash string

	// These are personal data, and are NULL after an erasure. The last is encrypted.
	requester, customer sql.NullString
	personal            []byte
	// key is the requester's key, which encrypts personal.
	key []byte
}

const selectRows = `SELECT e.id, e.tenant, e.seq, e.record, e.hash, e.requester, e.customer, e.personal, k.key
	FROM events e LEFT JOIN requester_keys k ON k.tenant = e.tenant AND k.requester = e.requester`

// scanRow reads one row of a query that starts with selectRows.
func scanRow(rows *sql.Rows) (*row, error) {
	r := &row{}
	if err := rows.Scan(&r.id, &r.tenant, &r.seq, &r.text, &r.hash, &r.requester, &r.customer, &r.personal, &r.key); err != nil {
		return nil, fmt.Errorf("reading a row of the log: %w", err)
	}
	return r, nil
}

// scanEntry is scanRow for callers that want the decoded entry. It also returns the row's id.
func scanEntry(rows *sql.Rows) (*pb.AuditEntry, int64, error) {
	r, err := scanRow(rows)
	if err != nil {
		return nil, 0, err
	}
	entry, err := r.entry()
	if err != nil {
		return nil, 0, fmt.Errorf("event %d of %s: %w; run `interlock audit verify`", r.seq, r.tenant, err)
	}
	return entry, r.id, nil
}

// newRow encodes an entry for a place in its chain, still without id and hash. The key is used only if the event has personal data.
func newRow(entry *pb.AuditEntry, seq int64, key []byte) (*row, error) {
	e := entry.Event
	r := &row{tenant: e.Tenant, seq: seq, key: key}
	if hasPersonal(e) {
		if err := r.setPersonal(e); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(hashedEvent{
		Format:         recordFormat,
		Tenant:         e.Tenant,
		Seq:            seq,
		ID:             e.Id,
		At:             e.At.AsTime().Format(timeLayout),
		Service:        entry.Service,
		TicketID:       e.TicketId,
		Kind:           e.Kind,
		Incident:       e.Incident,
		Reason:         e.Reason,
		Skill:          e.Skill,
		SkillVersion:   e.SkillVersion,
		Tool:           e.Tool,
		Facts:          e.Facts,
		Traceparent:    e.Traceparent,
		PersonalDigest: r.personalDigest(),
	})
	if err != nil {
		return nil, fmt.Errorf("encoding an event: %w", err)
	}
	r.text = string(text)
	return r, nil
}

// entry decodes a row, and checks its columns against its hashed text. Callers put the event's number before an error.
func (r *row) entry() (*pb.AuditEntry, error) {
	var hashed hashedEvent
	if err := json.Unmarshal([]byte(r.text), &hashed); err != nil {
		return nil, errors.New("its record is not JSON")
	}
	if hashed.Format != recordFormat {
		return nil, fmt.Errorf("it has format %d, which this release doesn't know", hashed.Format)
	}
	at, err := time.Parse(timeLayout, hashed.At)
	if err != nil || hashed.Tenant != r.tenant || hashed.Seq != r.seq {
		return nil, errors.New("its record belongs elsewhere")
	}
	// Personal data that is gone altogether counts as erased here. Verify checks that the chain records the erasure.
	digest := r.personalDigest()
	erased := digest == "" && hashed.PersonalDigest != ""
	if digest != hashed.PersonalDigest && !erased {
		return nil, errors.New("its personal data was changed")
	}

	e := &pb.Event{
		Id:           hashed.ID,
		At:           timestamppb.New(at),
		Tenant:       hashed.Tenant,
		TicketId:     hashed.TicketID,
		Kind:         hashed.Kind,
		Incident:     hashed.Incident,
		Reason:       hashed.Reason,
		Skill:        hashed.Skill,
		SkillVersion: hashed.SkillVersion,
		Tool:         hashed.Tool,
		Facts:        hashed.Facts,
		Traceparent:  hashed.Traceparent,
		Requester:    r.requester.String,
		Customer:     r.customer.String,
	}
	if r.personal != nil {
		e.Personal, err = r.decryptPersonal()
		if err != nil {
			return nil, err
		}
	}
	return &pb.AuditEntry{Seq: r.seq, Service: hashed.Service, Event: e, Erased: erased}, nil
}
