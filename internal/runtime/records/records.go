// Package records is a key-value store on the bus, in which each record is signed by the service that owns it.
package records

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// longestPause is between tries at a record. A cluster reports a conflict for as long as an earlier write is undecided.
const longestPause = 50 * time.Millisecond

// A Store holds the records of one stream. Unlike a NATS bucket it reads from the stream's leader, so it is
// never stale, and it takes any text as a key. It signs what it writes, and checks what it reads.
type Store struct {
	client     *bus.Client
	stream     bus.RecordStream
	replicated bool
	salvage    Salvage
}

// A Salvage says what takes the place of a record that failed its check. It is given what the record alleges in m,
// and must leave there only what is safe to act on. If it returns true, that is stored at once.
type Salvage func(ctx context.Context, name Name, m proto.Message) (store bool, err error)

// A Name says which of a type's records is meant.
type Name struct {
	Tenant string
	// Key is empty if the record was found in a walk through the store, which knows only its Digest.
	Key, Digest string
}

// KeyDigest returns the last part of the subject of a key's records.
func KeyDigest(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) }

// Open opens a store. Reading a record that fails its check is an error, unless a Salvage is added.
func Open(ctx context.Context, p *bus.Client, stream bus.RecordStream) (Store, error) {
	s, err := p.Stream(ctx, stream.Stream())
	if err != nil {
		return Store{}, fmt.Errorf("opening %s: %w", stream.Stream(), err)
	}
	return Store{client: p, stream: stream, replicated: s.CachedInfo().Config.Replicas > 1}, nil
}

// WithSalvage returns the store with a way past the records that fail their check.
func (r Store) WithSalvage(s Salvage) Store {
	r.salvage = s
	return r
}

// Update reads a record into m, which is left empty if there is none, and calls change.
// If that returns true, m is stored, unless someone else got there first: then it all starts again.
func (r Store) Update(ctx context.Context, tenant, key string, m proto.Message, change func() (bool, error)) error {
	return r.update(ctx, Name{tenant, key, KeyDigest(key)}, m, change)
}

func (r Store) subject(tenant, digest string, m proto.Message) string {
	return fmt.Sprintf("%s%s.%s.%s", r.stream.Subjects(), tenant, proto.MessageName(m).Name(), digest)
}

func (r Store) update(ctx context.Context, name Name, m proto.Message, change func() (bool, error)) error {
	for pause := time.Duration(0); ; pause = min(2*pause+time.Millisecond, longestPause) {
		time.Sleep(pause)
		s, err := r.last(ctx, r.subject(name.Tenant, name.Digest, m))
		if err != nil {
			return err
		}
		if salvaged, err := r.load(ctx, name, s, m); err != nil {
			return err
		} else if salvaged {
			continue
		}
		switch changed, err := change(); {
		case err != nil:
			return err
		case changed:
			if err := r.replace(ctx, s, m); !isConflict(err) {
				return err
			}
		case r.stream == bus.TicketRecords && r.replicated:
			// A leader that has been replaced answers until it finds out, and ingest would drop the result of a ticket that
			// it seems not to know. So a majority must store an empty message, on condition that the record is the latest.
			_, err := r.client.Publish(ctx, r.stream.Subjects()+"confirmed", nil, jetstream.WithExpectLastSequenceForSubject(s.Sequence, s.Subject))
			if !isConflict(err) {
				return err
			}
		default:
			return nil
		}
	}
}

// load fills m from a message. If it returns true, that message has been replaced, and the subject must be read again.
func (r Store) load(ctx context.Context, name Name, s stored, m proto.Message) (replaced bool, err error) {
	if s.vacant() {
		proto.Reset(m)
		return false, nil
	}
	record, fault := r.open(s)
	if fault == nil {
		return false, decode(record, m)
	}
	if errors.Is(fault, errFirstFormat) && r.stream != bus.TicketRecords && r.client.Signer.Name() != r.stream.Owner() {
		if err := r.needMigrated(ctx, name.Tenant); err != nil {
			return false, err
		}
	}
	return r.refuse(ctx, name, s, m, fault)
}

// refuse reports a record that failed its check, and fills m with what the Salvage has in its place.
func (r Store) refuse(ctx context.Context, name Name, s stored, m proto.Message, fault error) (replaced bool, err error) {
	if err := r.report(ctx, name.Tenant, s, fault); err != nil {
		return false, err
	}
	if r.salvage == nil {
		return false, fmt.Errorf("the record %s: %w", s.Subject, fault)
	}
	store, err := r.salvage(ctx, name, Unverified(s.Data, m))
	if err != nil || !store {
		return false, err
	}
	if err := r.replace(ctx, s, m); !isConflict(err) {
		return true, err
	}
	return true, nil
}

// report leaves out the subject, which can be the digest of a customer's address.
func (r Store) report(ctx context.Context, tenant string, s stored, fault error) error {
	_, kind, _ := splitSubject(s.Subject)
	slog.Warn("refused a record", "tenant", tenant, "record", kind, "sequence", s.Sequence, "error", fault)
	if !r.client.Signer.MaySign(&pb.Events{}) {
		return nil
	}
	return r.client.Record(ctx, &pb.Header{Tenant: tenant}, event.Event{
		Kind: event.RecordRefused, Incident: true, Reason: outcome.Unauthentic,
		Facts: event.Facts{"record": kind, "sequence": strconv.FormatUint(s.Sequence, 10), "cause": fault.Error()},
	})
}

// splitSubject returns nothing for a subject that is no record's.
func splitSubject(subject string) (tenant, kind, digest string) {
	if parts := strings.Split(subject, "."); len(parts) == 5 {
		return parts[2], parts[3], parts[4]
	}
	return "", "", ""
}

// Read is Update without a change.
func (r Store) Read(ctx context.Context, tenant, key string, m proto.Message) error {
	return r.Update(ctx, tenant, key, m, func() (bool, error) { return false, nil })
}

// UpdateEach reads each of a tenant's records of m's type, and is Update for those of which wanted returns true.
// It passes over those that fail their check.
func (r Store) UpdateEach(ctx context.Context, tenant string, m proto.Message, wanted func() bool, change func() (bool, error)) error {
	for s, err := range r.held(ctx, r.subject(tenant, "*", m), 0) {
		if err != nil {
			return err
		}
		record, fault := r.open(s)
		if fault != nil {
			continue
		}
		err = decode(record, m)
		if err == nil && wanted() {
			_, _, digest := splitSubject(s.Subject)
			err = r.update(ctx, Name{Tenant: tenant, Digest: digest}, m, change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadEach is UpdateEach without a change.
func (r Store) ReadEach(ctx context.Context, tenant string, m proto.Message, visit func()) error {
	return r.UpdateEach(ctx, tenant, m, func() bool { visit(); return false }, nil)
}

// Delete removes the record of m's type under a key, if there is one.
func (r Store) Delete(ctx context.Context, tenant, key string, m proto.Message) error {
	s, err := r.last(ctx, r.subject(tenant, KeyDigest(key), m))
	if err != nil || s.Sequence == 0 {
		return err
	}
	return r.client.SecureDelete(ctx, r.stream.Stream(), s.Sequence)
}

// CheckFormat refuses a record that a later release has written.
func CheckFormat(found, known uint32) error {
	if found > known {
		return fmt.Errorf("a record has format %d and this release knows only %d; upgrade Interlock", found, known)
	}
	return nil
}

func isConflict(err error) bool {
	const replicatedConflict = 10164
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == replicatedConflict)
}
