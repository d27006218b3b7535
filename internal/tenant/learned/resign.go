package learned

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Resign signs the records of learning that this service owns with its present key, and migrates those of the first format.
func (l *Skills) Resign(ctx context.Context) error {
	for _, stream := range []bus.RecordStream{bus.Skills, bus.Samples} {
		if stream.Owner() != l.client.Signer.Name() {
			continue
		}
		store, err := l.open(ctx, stream)
		if err != nil {
			return err
		}
		for tenant := range l.config.Tenants {
			if err := store.Resign(ctx, tenant, CheckAgainstLog); err != nil {
				return err
			}
		}
	}
	return nil
}

// An intentRecord is one of the records that are kept under an intent's name.
type intentRecord interface {
	GetTenant() string
	GetIntent() string
}

// CheckAgainstLog is the records.MigrationCheck for records of learning.
// The first format signed them, but couldn't show that an older one had been put back.
func CheckAgainstLog(ctx context.Context, log records.LogReader, name records.Name, m proto.Message) error {
	if r, ok := m.(intentRecord); ok && (r.GetTenant() != name.Tenant || records.KeyDigest(r.GetIntent()) != name.Digest) {
		return records.Rejection("it is about another tenant or intent")
	}
	h, ok := m.(*pb.SkillHistory)
	if !ok || h.In(pb.Active) == nil {
		return nil
	}
	version := h.In(pb.Active).SkillVersion
	changes, err := log(ctx, &pb.EvidenceQuery{Tenant: name.Tenant, About: &pb.EvidenceQuery_SkillVersion{SkillVersion: version}})
	if err != nil {
		return fmt.Errorf("reading a skill's history in the audit log: %w", err)
	}
	if slices.ContainsFunc(changes, func(e *pb.Event) bool {
		generation, _ := strconv.ParseUint(e.Facts["generation"], 10, 64) // 0 for an event that is no change of state
		kind := event.Kind(e.Kind)
		return generation > h.Generation && (kind == event.OfSkill(pb.Suspended) || kind == event.OfSkill(pb.Retired))
	}) {
		return records.Rejection("the audit log has its active version taken out of use since")
	}
	return nil
}

func (l *Skills) open(ctx context.Context, stream bus.RecordStream) (records.Store, error) {
	store, err := records.Open(ctx, l.client, stream)
	return store.WithFallback(l.fallback), err
}

// fallback replaces a record that failed its check with one that allows nothing. A history is not overwritten until
// it changes, so skills whose key was deleted too early come back with that key's file.
func (l *Skills) fallback(_ context.Context, name records.Name, m proto.Message) (store bool, err error) {
	proto.Reset(m)
	switch m := m.(type) {
	case *pb.SkillHistory:
		m.NeedsPerson = true
	case *pb.ModelUse:
		dailyLimit := l.config.Tenants[name.Tenant].Learning.RequestsPerDay
		m.Format = Format
		m.Requests = slices.Repeat([]*timestamppb.Timestamp{timestamppb.Now()}, dailyLimit)
		return l.client.Signer.Name() == seal.Planner, nil
	}
	return false, nil
}
