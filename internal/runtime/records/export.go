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

// Export yields a store's records for a backup, and goes on to what arrives meanwhile, so that the last on each subject
// are those of one moment. A copy can't show that a record was put back, so that is checked here. An error is the last.
func (r Store) Export(ctx context.Context) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return func(yield func(*jetstream.RawStreamMsg, error) bool) {
		migrations := map[string]*migration{}
		for s, err := range r.after(ctx, r.stream.Subjects()+"*.*.*", 0) {
			name, m := identify(s.Subject)
			if err == nil && (m == nil || s.vacant()) {
				continue
			}
			_, fault := r.open(s)
			refused := fault != nil
			if err == nil && errors.Is(fault, errFirstFormat) {
				if migrations[name.Tenant] == nil {
					migrations[name.Tenant] = r.migration(ctx, name.Tenant)
				}
				refused, err = migrations[name.Tenant].done()
			}
			if err == nil && refused {
				s.Data, err = []byte(refusedRecord), r.report(ctx, name.Tenant, s, fault)
			}
			if !yield(&jetstream.RawStreamMsg{Subject: s.Subject, Data: s.Data}, err) || err != nil {
				return
			}
		}
	}
}

// CheckExport refuses a copy of a record that was good in the backup, and that this folder's keys don't verify.
func CheckExport(p *bus.Client, stream bus.RecordStream, msg *nats.Msg) error {
	_, err := Store{client: p, stream: stream}.verify(msg.Subject, msg.Data)
	if err != nil && !errors.Is(err, errFirstFormat) {
		return fmt.Errorf("a record in the backup does not verify: %w; %s", err, seal.RestoreAdvice(err))
	}
	return nil
}

// Import has ops sign a copy of a record for its place in a new store. One of the first format that the log
// doesn't bear out is stored unsigned, for its owner to refuse and report.
func (r Store) Import(ctx context.Context, msg *nats.Msg, log Witness, vouch Vouch) error {
	name, m := identify(msg.Subject)
	if m == nil {
		return nil
	}
	record, err := r.verify(msg.Subject, msg.Data)
	if err == nil {
		err = decode(record, m)
	} else if errors.Is(err, errFirstFormat) {
		err = r.readFirstFormat(ctx, log, name, msg.Data, m, vouch)
	}
	if isDisproof(err) {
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
