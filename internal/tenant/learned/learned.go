// Package library holds the skills that were learned from a model. The planner writes it, and any service reads it.
//
// Readers take nothing on the planner's word. A skill counts as active only if it compiles here to the
// version that the sandbox passed, its documents are unchanged, and a supervisor or the tenant's settings activated it.
package learned

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/compiled"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Format is the version of the records about learning.
const Format = 1

// A Skills is safe for concurrent use.
type Skills struct {
	config  *compiled.Folder
	party   *bus.Client
	records records.Store
	// compiled holds a *skill.Skill for each sourceKey.
	compiled sync.Map
}

// Open reads nothing yet.
func Open(ctx context.Context, c *compiled.Folder, p *bus.Client) (l *Skills, err error) {
	l = &Skills{config: c, party: p}
	l.records, err = l.open(ctx, bus.Skills)
	return l, err
}

// History returns all that was learned for an intent, as it stands now.
func (l *Skills) History(ctx context.Context, tenant, intent string) (*pb.SkillHistory, error) {
	return l.Change(ctx, tenant, intent, func(*pb.SkillHistory) (bool, error) { return false, nil })
}

// Change lets the planner edit a history, which is stored if edit returns true. That may be called again.
func (l *Skills) Change(ctx context.Context, tenant, intent string, edit func(*pb.SkillHistory) (bool, error)) (*pb.SkillHistory, error) {
	h := &pb.SkillHistory{}
	return h, l.records.Update(ctx, tenant, intent, h, func() (bool, error) {
		if err := records.CheckFormat(h.Format, Format); err != nil {
			return false, err
		}
		h.Format, h.Tenant, h.Intent = Format, tenant, intent
		return edit(h)
	})
}

// UpdateModelUse lets the planner edit what a tenant has spent, which is stored if edit returns true.
func (l *Skills) UpdateModelUse(ctx context.Context, tenant string, use *pb.ModelUse, edit func() (bool, error)) error {
	return l.records.Update(ctx, tenant, "", use, edit)
}

// NamedIn reports whether a header names a learned skill.
func NamedIn(h *pb.Header) bool { return h.GetSkill() == compiled.LearnedName(h.GetIntent()) }

// WithActive returns the tenant with the intent's learned skill, if one is active and fit to run.
func (l *Skills) WithActive(ctx context.Context, t *compiled.Tenant, intent string) (*compiled.Tenant, error) {
	if !t.Learnable(intent) {
		return t, nil
	}
	h, err := l.History(ctx, t.Name, intent)
	if active := h.In(pb.Active); err == nil && active != nil {
		if s, unfit := l.Runnable(t, intent, active); unfit == nil {
			return t.WithSkill(s), nil
		}
	}
	return t, err
}

// Standing says why an intent has no skill that runs.
func Standing(h *pb.SkillHistory) string {
	latest := h.In()
	if h.Setback != "" || latest == nil {
		return cmp.Or(h.Setback, "the planner has proposed none")
	}
	return fmt.Sprintf("%s version %d is %s: %s", compiled.LearnedName(h.Intent), latest.Number, latest.State(), latest.Latest().Why)
}

// Report tells the planner how a ticket's skill fared, if that is a learned one.
// A report that is lost only delays a suspension, so there is no error.
func (l *Skills) Report(ctx context.Context, h *pb.Header, kind pb.SkillReport_Kind) {
	if !NamedIn(h) {
		return
	}
	if kind == pb.SkillReport_KIND_WRITE_DONE { // the usual case, which mostly is no news
		if history, _ := l.History(ctx, h.Tenant, h.Intent); len(history.In(pb.Active).GetRefusedFor()) == 0 {
			return
		}
	}
	_, _ = bus.Ask[*pb.SkillHistory](ctx, l.party, bus.SkillReports, &pb.SkillReport{
		Tenant: h.Tenant, Intent: h.Intent, SkillVersion: h.SkillVersion, Kind: kind,
		CustomerDigest: l.party.Signer.Digest([]byte(h.Requester.Name())),
	})
}
