package records

// This file is what is left of the first format, in which ingest's records were unsigned and those of learning were
// signed for no particular place.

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

// A migration asks the log whether it is over only if a record needs that, so a new folder never waits for the audit service.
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
	events, err := CaughtUpLog(r.client)(ctx, &pb.EvidenceQuery{Tenant: tenant, About: &pb.EvidenceQuery_SignedBy{SignedBy: r.stream.Owner()}})
	return len(events) > 0, err
}

// needMigrated keeps a reader from taking for a forgery what the owner has yet to migrate.
func (r Store) needMigrated(ctx context.Context, tenant string) error {
	mark, err := r.mark(ctx, tenant)
	if err == nil && mark == nil {
		err = fmt.Errorf("%s has records that the %s service has not migrated; start it and the audit service, as `interlock up` does", r.stream.Stream(), r.stream.Owner())
	}
	return err
}

// HasFirstFormat reports whether the store's oldest record is of the first format, as it is until a migration.
func (r Store) HasFirstFormat(ctx context.Context) (bool, error) {
	for s, err := range r.after(ctx, r.stream.Subjects()+"*.*.*", 0) {
		if err != nil || !s.vacant() {
			return err == nil && envelope(s.Data).Sealed == nil, err
		}
	}
	return false, nil
}

func (r Store) readFirstFormat(ctx context.Context, log Witness, name Name, data []byte, m proto.Message, vouch Vouch) error {
	if r.stream == bus.TicketRecords {
		if proto.Unmarshal(data, m) != nil {
			return Disproof("it is malformed")
		}
		return vouch(ctx, log, name, m)
	}
	if err := r.client.Keys.UnmarshalInto(data, m); err != nil {
		return Disproof(err.Error())
	}
	return vouch(ctx, log, name, m)
}

func isDisproof(err error) bool {
	_, disproved := errors.AsType[Disproof](err)
	return disproved
}
