// Package records is a key-value store on the bus, in which each record is signed by the service that owns it.
//
// A record is checked whenever it is read. One that is unsigned, signed for another key, or an older version that was put
// back is refused: that is an incident in the audit log, and the owner's Fallback says what takes the record's place.
// stored.go explains the check.
package records

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
)

// longestPause bounds the back-off between attempts at an update. A cluster reports a conflict for as long as an earlier write is undecided.
const longestPause = 50 * time.Millisecond

// A Store holds the records of one stream. Unlike a NATS bucket it reads from the stream's leader, so it is
// never stale, and it takes any text as a key. It signs what it writes, and checks what it reads.
type Store struct {
	client     *bus.Client
	stream     bus.RecordStream
	replicated bool
	fallback   Fallback
}

// A Name identifies one record among those of its type.
type Name struct {
	Tenant string
	// Key is empty if the record was found in a walk through the store, which knows only its Digest.
	Key, Digest string
}

// KeyDigest returns the last part of the subject of a key's records.
func KeyDigest(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(key))) }

// Open opens a store. Reading a record that fails its check is an error, unless a Fallback is added.
func Open(ctx context.Context, client *bus.Client, stream bus.RecordStream) (Store, error) {
	s, err := client.Stream(ctx, stream.Stream())
	if err != nil {
		return Store{}, fmt.Errorf("opening %s: %w", stream.Stream(), err)
	}
	return Store{client: client, stream: stream, replicated: s.CachedInfo().Config.Replicas > 1}, nil
}

// Update reads a record into m, which is left empty if there is none, and calls change.
// If change returns true, m is stored. If another writer got there first, Update reads again and calls change again,
// so change must have no effect but on m.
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
		replaced, err := r.load(ctx, name, s, m)
		if err != nil {
			return err
		}
		if replaced {
			continue
		}
		changed, err := change()
		if err != nil {
			return err
		}
		if changed {
			err = r.replace(ctx, s, m)
		} else {
			err = r.confirmLatest(ctx, s)
		}
		if !isConflict(err) {
			return err
		}
	}
}

// confirmLatest makes sure that a cluster's answer was not stale. A leader that has been replaced goes on answering until it
// finds out, and ingest would drop the result of a ticket that such a leader doesn't know. So a majority must store an empty
// message, on condition that the record is the latest.
func (r Store) confirmLatest(ctx context.Context, s stored) error {
	if r.stream != bus.TicketRecords || !r.replicated {
		return nil
	}
	condition := jetstream.WithExpectLastSequenceForSubject(s.Sequence, s.Subject)
	if _, err := r.client.Publish(ctx, r.stream.Subjects()+"confirmed", nil, condition); err != nil {
		return fmt.Errorf("confirming a read of %s: %w", r.stream.Stream(), err)
	}
	return nil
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

// UpdateEach reads each of a tenant's records of m's type into m. Where wanted then returns true, it updates the record
// as Update does. It skips the records that fail their check.
func (r Store) UpdateEach(ctx context.Context, tenant string, m proto.Message, wanted func() bool, change func() (bool, error)) error {
	for s, err := range r.held(ctx, r.subject(tenant, "*", m), 0) {
		if err != nil {
			return err
		}
		record, fault := r.open(s)
		if fault != nil {
			continue
		}
		if err := decode(record, m); err != nil {
			return err
		}
		if !wanted() {
			continue
		}
		_, _, digest := splitSubject(s.Subject)
		if err := r.update(ctx, Name{Tenant: tenant, Digest: digest}, m, change); err != nil {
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

func ignoreConflict(err error) error {
	if isConflict(err) {
		return nil
	}
	return err
}
