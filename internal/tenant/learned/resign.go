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
	for _, store := range []bus.RecordStream{bus.Skills, bus.Samples} {
		if store.Owner() != l.party.Signer.Name() {
			continue
		}
		records, err := l.open(ctx, store)
		for tenant := range l.config.Tenants {
			if err == nil {
				err = records.Resign(ctx, tenant, Vouch)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An intentRecord is one of the records that are kept under an intent's name.
type intentRecord interface {
	GetTenant() string
	GetIntent() string
}

// Vouch is the bus.Vouch for records of learning. They were always signed, but an older one may have been put back.
func Vouch(ctx context.Context, log records.Witness, name records.Name, m proto.Message) error {
	if r, ok := m.(intentRecord); ok && (r.GetTenant() != name.Tenant || records.KeyDigest(r.GetIntent()) != name.Digest) {
		return records.Disproof("it is about another tenant or intent")
	}
	h, ok := m.(*pb.SkillHistory)
	if !ok || h.In(pb.Active) == nil {
		return nil
	}
	version := h.In(pb.Active).SkillVersion
	moves, err := log(ctx, &pb.EvidenceQuery{Tenant: name.Tenant, About: &pb.EvidenceQuery_SkillVersion{SkillVersion: version}})
	if err != nil {
		return fmt.Errorf("reading a skill's history in the audit log: %w", err)
	}
	if slices.ContainsFunc(moves, func(e *pb.Event) bool {
		generation, _ := strconv.ParseUint(e.Facts["generation"], 10, 64) // an event without one is no move
		kind := event.Kind(e.Kind)
		return generation > h.Generation && (kind == event.OfSkill(pb.Suspended) || kind == event.OfSkill(pb.Retired))
	}) {
		return records.Disproof("the audit log has its active version taken out of use since")
	}
	return nil
}

func (l *Skills) open(ctx context.Context, store bus.RecordStream) (records.Store, error) {
	records, err := records.Open(ctx, l.party, store)
	return records.WithSalvage(l.salvage), err
}

// salvage takes a record that failed its check for one that allows nothing. A history is not overwritten until
// it changes, so skills whose key was deleted too early come back with that key's file.
func (l *Skills) salvage(_ context.Context, name records.Name, m proto.Message) (store bool, err error) {
	proto.Reset(m)
	switch m := m.(type) {
	case *pb.SkillHistory:
		m.NeedsPerson = true
	case *pb.ModelUse:
		m.Format, m.Requests = Format, slices.Repeat([]*timestamppb.Timestamp{timestamppb.Now()}, l.config.Tenants[name.Tenant].Learning.RequestsPerDay)
		return l.party.Signer.Name() == seal.Planner, nil
	}
	return false, nil
}
