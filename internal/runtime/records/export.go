package records

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
)

// refusedRecord stands in a backup for a record that failed its check. It fails again after a restore.
const refusedRecord = "this record failed its check"

// Export yields a store's records for a backup. It goes on to those that arrive meanwhile, so the last record on each
// subject is that of one moment. A copy can't show that a record was put back, so that is checked here.
// It stops after an error.
func (r Store) Export(ctx context.Context) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return func(yield func(*jetstream.RawStreamMsg, error) bool) {
		migrations := map[string]*migration{}
		for s, err := range r.after(ctx, r.stream.Subjects()+"*.*.*", 0) {
			if err != nil {
				yield(nil, err)
				return
			}
			name, m := identify(s.Subject)
			if m == nil || s.vacant() {
				continue
			}
			if migrations[name.Tenant] == nil {
				migrations[name.Tenant] = r.migration(ctx, name.Tenant)
			}
			data, err := r.exportData(ctx, name.Tenant, s, migrations[name.Tenant])
			if !yield(&jetstream.RawStreamMsg{Subject: s.Subject, Data: data}, err) || err != nil {
				return
			}
		}
	}
}

// exportData returns a record's bytes, or refusedRecord if it fails its check. Until the migration, the first format passes.
func (r Store) exportData(ctx context.Context, tenant string, s stored, migration *migration) ([]byte, error) {
	_, fault := r.open(s)
	if fault == nil {
		return s.Data, nil
	}
	if errors.Is(fault, errFirstFormat) {
		migrated, err := migration.done()
		if err != nil || !migrated {
			return s.Data, err
		}
	}
	return []byte(refusedRecord), r.report(ctx, tenant, s, fault)
}

// CheckExport refuses a record that was valid when it was backed up, if this folder's keys don't verify it.
func CheckExport(client *bus.Client, stream bus.RecordStream, msg *nats.Msg) error {
	_, err := Store{client: client, stream: stream}.verify(msg.Subject, msg.Data)
	if err != nil && !errors.Is(err, errFirstFormat) {
		return fmt.Errorf("a record in the backup does not verify: %w; %s", err, seal.RestoreAdvice(err))
	}
	return nil
}

// Import stores a record from a backup, signed by ops for its new sequence. A record of the first format that
// the check rejects is stored unsigned, so that its owner will refuse and report it.
func (r Store) Import(ctx context.Context, msg *nats.Msg, log LogReader, check MigrationCheck) error {
	name, m := identify(msg.Subject)
	if m == nil {
		return nil
	}
	record, err := r.verify(msg.Subject, msg.Data)
	if err == nil {
		err = decode(record, m)
	} else if errors.Is(err, errFirstFormat) {
		err = r.readFirstFormat(ctx, log, name, msg.Data, m, check)
	}
	if isRejection(err) {
		_, err = r.client.Publish(ctx, msg.Subject, msg.Data)
		return err
	}
	if err != nil {
		return err
	}
	current := m.ProtoReflect().New().Interface()
	return r.update(ctx, name, current, func() (bool, error) {
		proto.Reset(current)
		proto.Merge(current, m)
		return true, nil
	})
}
