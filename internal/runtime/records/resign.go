package records

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Vouch checks a record of the first format, which it may trim. It returns a Disproof unless the log bears the record out.
type Vouch func(ctx context.Context, log Witness, name Name, m proto.Message) error

// A Disproof says why a record is not to be trusted. It is kept for ever, so it quotes nothing.
type Disproof string

func (d Disproof) Error() string { return string(d) }

// Resign is what the owner of a store does for each tenant before it takes work. It signs with its present key what a
// retired key or ops have signed, so that those keys can be deleted. It also migrates the records of the first format,
// until the audit log says that this has been done. It is safe to break off, and to run in several instances at once.
func (r Store) Resign(ctx context.Context, tenant string, vouch Vouch) error {
	for {
		err := r.resign(ctx, tenant, vouch)
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return ctx.Err()
		} else if !bus.Unanswered(err) {
			return fmt.Errorf("signing %s's records in %s: %w", tenant, r.stream.Stream(), err)
		}
		slog.Warn("signing the records needs the audit service; waiting for it", "tenant", tenant, "error", err)
		time.Sleep(limit.FirstBackoff)
	}
}

func (r Store) resign(ctx context.Context, tenant string, vouch Vouch) error {
	mark, err := r.mark(ctx, tenant)
	if err != nil {
		return err
	}
	own := r.client.Keys.IDs(r.stream.Owner())
	next := &pb.SigningMark{KeyIds: append([]string{r.client.Signer.ID()}, own...)}
	if !slices.Equal(mark.GetKeyIds(), next.KeyIds) {
		mark = nil
	}
	// While a retired key is trusted, an instance that still had it may have written since the mark.
	if mark != nil && len(own) == 1 {
		return r.announceSigning(ctx, tenant)
	}
	if next.Through, err = r.lastSequence(ctx); err != nil {
		return err
	}
	if err := r.resignAfter(ctx, tenant, mark.GetThrough(), vouch); err != nil {
		return err
	}
	s, err := r.last(ctx, r.markSubject(tenant))
	if err == nil {
		err = r.replace(ctx, s, next)
	}
	if isConflict(err) { // another instance's mark is as good
		return nil
	}
	return err
}

func (r Store) resignAfter(ctx context.Context, tenant string, sequence uint64, vouch Vouch) error {
	migration := r.migration(ctx, tenant)
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(limit.Workers)
	for s, err := range r.held(working, r.stream.Subjects()+tenant+".*.*", sequence) {
		if err != nil {
			group.Go(func() error { return err })
		} else if !s.vacant() && envelope(s.Data).Sealed.GetKeyId() != r.client.Signer.ID() {
			group.Go(func() error { return r.resignOne(working, s, migration, vouch) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := r.announceSigning(ctx, tenant); err != nil || !migration.asked.Load() {
		return err
	}
	done, err := r.isMigrated(ctx, tenant)
	if err == nil && !done {
		err = errors.New("the audit log did not get the event that ends the migration")
	}
	return err
}

func (r Store) resignOne(ctx context.Context, s stored, migration *migration, vouch Vouch) error {
	name, m := identify(s.Subject)
	if m == nil {
		return nil
	}
	record, fault := r.open(s)
	switch {
	case fault == nil:
		if err := decode(record, m); err != nil {
			return err
		}
	case errors.Is(fault, seal.ErrUnknownKey): // it is good again if the key's file is put back
		return r.report(ctx, name.Tenant, s, fault)
	case errors.Is(fault, errFirstFormat):
		done, err := migration.done()
		if err != nil {
			return err
		} else if done {
			break
		}
		fault = r.readFirstFormat(ctx, LiveLog(r.client), name, s.Data, m, vouch)
		if fault != nil && !isDisproof(fault) {
			return fault
		}
	}
	if fault != nil {
		now, err := r.last(ctx, s.Subject)
		if err == nil && now.Sequence == s.Sequence { // or another instance has migrated it, and the log has moved on
			_, err = r.refuse(ctx, name, s, m, fault)
		}
		return err
	}
	if err := r.replace(ctx, s, m); !isConflict(err) { // whoever got there first has signed it
		return err
	}
	return nil
}

// identify returns a record's name and an empty message of its type, which is nil for a mark or an unknown subject.
func identify(subject string) (Name, proto.Message) {
	tenant, kind, digest := splitSubject(subject)
	mark := proto.MessageName(&pb.SigningMark{})
	found, err := protoregistry.GlobalTypes.FindMessageByName(mark.Parent().Append(protoreflect.Name(kind)))
	if err != nil || kind == string(mark.Name()) {
		return Name{}, nil
	}
	return Name{Tenant: tenant, Digest: digest}, found.New().Interface()
}

// announceSigning ends a tenant's migration for good. The log drops the repeats, and a new log learns it at the next start.
func (r Store) announceSigning(ctx context.Context, tenant string) error {
	return r.client.Record(ctx, &pb.Header{Tenant: tenant}, event.Event{Kind: event.RecordsSigned})
}

func (r Store) markSubject(tenant string) string {
	return r.subject(tenant, KeyDigest(""), &pb.SigningMark{})
}

// mark returns nil if there is no good one. It only saves a walk through the store, so nothing relies on it.
func (r Store) mark(ctx context.Context, tenant string) (*pb.SigningMark, error) {
	s, err := r.last(ctx, r.markSubject(tenant))
	if _, fault := r.open(s); fault != nil || err != nil {
		return nil, err
	}
	return Unverified(s.Data, &pb.SigningMark{}), nil
}
