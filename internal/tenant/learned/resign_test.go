package learned

import (
	"context"
	"errors"
	"testing"

	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestVouchRefusesAHistoryThatWasPutBackOrMoved(t *testing.T) {
	history := &pb.SkillHistory{Tenant: "acme", Intent: "track", Generation: 4, Revisions: []*pb.Revision{{
		SkillVersion: "v", Changes: []*pb.Change{{State: pb.Active}},
	}}}
	for name, c := range map[string]struct {
		tenant, intent, move, generation string
		refused                          bool
	}{
		"the latest":                 {"acme", "track", "skill_active", "4", false},
		"suspended before":           {"acme", "track", "skill_suspended", "3", false},
		"suspended since":            {"acme", "track", "skill_suspended", "5", true},
		"retired since":              {"acme", "track", "skill_retired", "5", true},
		"copied from another tenant": {"loja", "track", "skill_active", "4", true},
		"copied from another intent": {"acme", "refund", "skill_active", "4", true},
	} {
		log := func(context.Context, *pb.EvidenceQuery) ([]*pb.Event, error) {
			return []*pb.Event{{Kind: c.move, Facts: map[string]string{"generation": c.generation}}}, nil
		}
		err := CheckAgainstLog(t.Context(), log, records.Name{Tenant: c.tenant, Digest: records.KeyDigest(c.intent)}, history)
		if _, refused := errors.AsType[records.Rejection](err); refused != c.refused {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
