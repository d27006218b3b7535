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

// Resign is what the owner of a store does for each tenant before it takes work. It signs, with its present key, the records
// that a retired key or ops have signed, so that those keys can be deleted. It also migrates the records of the first format,
// until the audit log says that this has been done. It is safe to interrupt, and to run in several instances at once.
func (r Store) Resign(ctx context.Context, tenant string, check MigrationCheck) error {
	for {
		err := r.resign(ctx, tenant, check)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !bus.Unanswered(err):
			return fmt.Errorf("signing %s's records in %s: %w", tenant, r.stream.Stream(), err)
		}
		slog.Warn("signing the records needs the audit service; waiting for it", "tenant", tenant, "error", err)
		time.Sleep(limit.FirstBackoff)
	}
}

// resign starts from the mark that the last run left, if the keys are unchanged, and leaves a new mark.
func (r Store) resign(ctx context.Context, tenant string, check MigrationCheck) error {
	mark, err := r.mark(ctx, tenant)
	if err != nil {
		return err
	}
	trustedKeys := r.client.Keys.IDs(r.stream.Owner())
	next := &pb.SigningMark{KeyIds: append([]string{r.client.Signer.ID()}, trustedKeys...)}
	if !slices.Equal(mark.GetKeyIds(), next.KeyIds) {
		mark = nil
	}
	// While a retired key is trusted, an instance that still had it may have written since the mark.
	if mark != nil && len(trustedKeys) == 1 {
		return r.announceSigning(ctx, tenant)
	}
	next.Through, err = r.lastSequence(ctx)
	if err != nil {
		return err
	}
	if err := r.resignAfter(ctx, tenant, mark.GetThrough(), check); err != nil {
		return err
	}
	oldMark, err := r.last(ctx, r.markSubject(tenant))
	if err != nil {
		return err
	}
	return ignoreConflict(r.replace(ctx, oldMark, next)) // another instance's mark is as good
}

func (r Store) resignAfter(ctx context.Context, tenant string, sequence uint64, check MigrationCheck) error {
	migration := r.migration(ctx, tenant)
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(limit.Workers)
	for s, err := range r.held(working, r.stream.Subjects()+tenant+".*.*", sequence) {
		if err != nil {
			group.Go(func() error { return err }) // through the group, so that an earlier error comes first
		} else if !s.vacant() && envelope(s.Data).Sealed.GetKeyId() != r.client.Signer.ID() {
			group.Go(func() error { return r.resignOne(working, s, migration, check) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := r.announceSigning(ctx, tenant); err != nil {
		return err
	}
	if !migration.asked.Load() {
		return nil
	}
	done, err := r.isMigrated(ctx, tenant)
	if err != nil {
		return err
	}
	if !done {
		return errors.New("the audit log did not get the event that ends the migration")
	}
	return nil
}

func (r Store) resignOne(ctx context.Context, s stored, migration *migration, check MigrationCheck) error {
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
	case errors.Is(fault, seal.ErrUnknownKey): // leave the record, which is valid again if the key's file is put back
		return r.report(ctx, name.Tenant, s, fault)
	case errors.Is(fault, errFirstFormat):
		done, err := migration.done()
		if err != nil {
			return err
		}
		if !done {
			fault = r.readFirstFormat(ctx, LiveLog(r.client), name, s.Data, m, check)
			if fault != nil && !isRejection(fault) {
				return fault
			}
		}
	}
	if fault != nil {
		return r.refuseIfLatest(ctx, name, s, m, fault)
	}
	return ignoreConflict(r.replace(ctx, s, m)) // the writer that got there first has signed the record
}

// refuseIfLatest spares a record that has been replaced since it was read. Another instance may have migrated it
// and ended the migration, which would make the copy that was read look forged.
func (r Store) refuseIfLatest(ctx context.Context, name Name, s stored, m proto.Message, fault error) error {
	now, err := r.last(ctx, s.Subject)
	if err != nil || now.Sequence != s.Sequence {
		return err
	}
	_, err = r.refuse(ctx, name, s, m, fault)
	return err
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

// announceSigning tells the audit log that a tenant's records are all signed, which ends their migration for good.
// It is repeated at each start: the log drops the repeats, and a new log needs to hear it once.
func (r Store) announceSigning(ctx context.Context, tenant string) error {
	return r.client.Record(ctx, &pb.Header{Tenant: tenant}, event.Event{Kind: event.RecordsSigned})
}

func (r Store) markSubject(tenant string) string {
	return r.subject(tenant, KeyDigest(""), &pb.SigningMark{})
}

// mark returns how far the last Resign got, or nil if there is no valid mark. A mark only saves a walk through the store.
func (r Store) mark(ctx context.Context, tenant string) (*pb.SigningMark, error) {
	s, err := r.last(ctx, r.markSubject(tenant))
	if err != nil {
		return nil, err
	}
	var mark *pb.SigningMark
	if _, fault := r.open(s); fault == nil {
		mark = Unverified(s.Data, &pb.SigningMark{})
	}
	return mark, nil
}
