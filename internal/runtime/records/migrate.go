package records

// This file migrates the first format, in which ingest's records were unsigned, and those of learning were signed
// without their subject and sequence.

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A MigrationCheck compares a record of the first format with the audit log, and may drop parts of the record.
// It returns a Rejection unless the log agrees with the record.
type MigrationCheck func(ctx context.Context, log LogReader, name Name, m proto.Message) error

// A Rejection says why a record is not to be trusted. It stays in the audit log for ever, so it quotes nothing of the record.
type Rejection string

func (r Rejection) Error() string { return string(r) }

// A migration knows whether one tenant's records have been migrated. It asks the audit log only when it meets a record of
// the first format, so a new folder never waits for the audit service.
type migration struct {
	done  func() (bool, error)
	asked atomic.Bool
}

func (r Store) migration(ctx context.Context, tenant string) *migration {
	m := &migration{}
	m.done = sync.OnceValues(func() (bool, error) {
		m.asked.Store(true)
		return r.isMigrated(ctx, tenant)
	})
	return m
}

func (r Store) isMigrated(ctx context.Context, tenant string) (bool, error) {
	query := &pb.EvidenceQuery{Tenant: tenant, About: &pb.EvidenceQuery_SignedBy{SignedBy: r.stream.Owner()}}
	events, err := CaughtUpLog(r.client)(ctx, query)
	return len(events) > 0, err
}

// needMigrated fails until the owner has migrated the tenant's records, so that another service doesn't report them as forged.
func (r Store) needMigrated(ctx context.Context, tenant string) error {
	mark, err := r.mark(ctx, tenant)
	if err != nil || mark != nil {
		return err
	}
	return fmt.Errorf("%s has records that the %s service has not migrated; start it and the audit service, as `interlock up` does",
		r.stream.Stream(), r.stream.Owner())
}

// HasFirstFormat reports whether the store's oldest record is of the first format, as it is until a migration.
func (r Store) HasFirstFormat(ctx context.Context) (bool, error) {
	for s, err := range r.after(ctx, r.stream.Subjects()+"*.*.*", 0) {
		if err != nil {
			return false, err
		}
		if !s.vacant() {
			return envelope(s.Data).Sealed == nil, nil
		}
	}
	return false, nil
}

func (r Store) readFirstFormat(ctx context.Context, log LogReader, name Name, data []byte, m proto.Message, check MigrationCheck) error {
	if r.stream == bus.TicketRecords {
		if proto.Unmarshal(data, m) != nil {
			return Rejection("it is malformed")
		}
		return check(ctx, log, name, m)
	}
	if err := r.client.Keys.UnmarshalInto(data, m); err != nil {
		return Rejection(err.Error())
	}
	return check(ctx, log, name, m)
}

func isRejection(err error) bool {
	_, rejected := errors.AsType[Rejection](err)
	return rejected
}
