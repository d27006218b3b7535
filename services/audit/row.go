package audit

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const (
	recordFormat = 1
	// timeLayout has a fixed width, so that text order is time order.
	timeLayout = "2006-01-02T15:04:05.000000Z"
)

// A record is what the chain covers. It is hashed as stored, and never encoded again.
type record struct {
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
	id, seq             int64
	tenant, text, hash  string
	requester, customer sql.NullString
	personal            []byte
	// key is the requester's.
	key []byte
}

const selectRows = `SELECT e.id, e.tenant, e.seq, e.record, e.hash, e.requester, e.customer, e.personal, k.key
	FROM events e LEFT JOIN requester_keys k ON k.tenant = e.tenant AND k.requester = e.requester`

func scanRow(rows *sql.Rows) (r row, err error) {
	err = rows.Scan(&r.id, &r.tenant, &r.seq, &r.text, &r.hash, &r.requester, &r.customer, &r.personal, &r.key)
	return r, err
}

func link(previous []byte, text string) []byte {
	sum := sha256.Sum256(append(append([]byte{}, previous...), text...))
	return sum[:]
}

func hasPersonal(e *pb.Event) bool { return e.Requester != "" || e.Customer != "" || e.Personal != nil }

// newRow encodes an entry as the link after head. The key is used only if the event has personal data.
func newRow(entry *pb.AuditEntry, head *pb.Head, key []byte) (row, error) {
	e := entry.Event
	r := row{tenant: e.Tenant, seq: head.GetSeq() + 1, key: key}
	if hasPersonal(e) {
		box, err := r.cipher()
		if err != nil {
			return r, err
		}
		plain, err := proto.Marshal(e.Personal)
		if err != nil {
			return r, err
		}
		r.requester, r.customer = sql.NullString{String: e.Requester, Valid: true}, sql.NullString{String: e.Customer, Valid: e.Customer != ""}
		r.personal = box.Seal(nil, nil, plain, nil)
	}
	text, err := json.Marshal(record{
		recordFormat, r.tenant, r.seq, e.Id, e.At.AsTime().Format(timeLayout), entry.Service, e.TicketId, e.Kind, e.Incident,
		e.Reason, e.Skill, e.SkillVersion, e.Tool, e.Facts, e.Traceparent, r.personalDigest(),
	})
	r.text = string(text)
	return r, err
}

func (r row) personalDigest() string {
	if r.personal == nil && !r.requester.Valid && !r.customer.Valid {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(append(fmt.Appendf(nil, "%+q %+q ", r.requester.String, r.customer.String), r.personal...)))
}

func (r row) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(r.key)
	if err != nil {
		return nil, errors.New("the key to its personal data is missing")
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// entry decodes a row, and checks its parts against each other.
func (r row) entry() (*pb.AuditEntry, error) {
	var rec record
	if err := json.Unmarshal([]byte(r.text), &rec); err != nil {
		return nil, errors.New("its record is not JSON")
	}
	at, err := time.Parse(timeLayout, rec.At)
	digest := r.personalDigest()
	switch {
	case rec.Format != recordFormat:
		return nil, fmt.Errorf("it has format %d, which this release doesn't know", rec.Format)
	case err != nil || rec.Tenant != r.tenant || rec.Seq != r.seq:
		return nil, errors.New("its record belongs elsewhere")
	case rec.PersonalDigest != digest && digest != "": // Verify sees to it that the chain accounts for what is gone
		return nil, errors.New("its personal data was changed")
	}
	e := &pb.Event{
		Id: rec.ID, At: timestamppb.New(at), Tenant: rec.Tenant, TicketId: rec.TicketID, Kind: rec.Kind, Incident: rec.Incident,
		Reason: rec.Reason, Skill: rec.Skill, SkillVersion: rec.SkillVersion, Tool: rec.Tool, Facts: rec.Facts,
		Traceparent: rec.Traceparent, Requester: r.requester.String, Customer: r.customer.String,
	}
	if r.personal != nil {
		if e.Personal, err = r.decrypt(); err != nil {
			return nil, err
		}
	}
	return &pb.AuditEntry{Seq: r.seq, Service: rec.Service, Event: e, Erased: rec.PersonalDigest != digest}, nil
}

func (r row) decrypt() (*structpb.Struct, error) {
	box, err := r.cipher()
	if err != nil {
		return nil, err
	}
	plain, err := box.Open(nil, nil, r.personal, nil)
	if err != nil {
		return nil, errors.New("the key to its personal data was changed")
	}
	personal := &structpb.Struct{}
	return personal, proto.Unmarshal(plain, personal)
}
