package records

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Fallback says what takes the place of a record that failed its check. It gets the record's unverified content in m,
// and must leave there only what is safe to act on. If it returns true, m is stored at once.
type Fallback func(ctx context.Context, name Name, m proto.Message) (store bool, err error)

// WithFallback returns a copy of the store that calls f for each record that fails its check.
func (r Store) WithFallback(f Fallback) Store {
	r.fallback = f
	return r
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
	isOwner := r.stream == bus.TicketRecords || r.client.Signer.Name() == r.stream.Owner()
	if errors.Is(fault, errFirstFormat) && !isOwner {
		if err := r.needMigrated(ctx, name.Tenant); err != nil {
			return false, err
		}
	}
	return r.refuse(ctx, name, s, m, fault)
}

// refuse reports a record that failed its check, and fills m with what the Fallback puts in its place.
func (r Store) refuse(ctx context.Context, name Name, s stored, m proto.Message, fault error) (replaced bool, err error) {
	if err := r.report(ctx, name.Tenant, s, fault); err != nil {
		return false, err
	}
	if r.fallback == nil {
		return false, fmt.Errorf("the record %s: %w", s.Subject, fault)
	}
	store, err := r.fallback(ctx, name, Unverified(s.Data, m))
	if err != nil || !store {
		return false, err
	}
	return true, ignoreConflict(r.replace(ctx, s, m))
}

// report logs a refused record as an incident. It leaves out the record's subject, which can be the digest of a customer's address.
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
