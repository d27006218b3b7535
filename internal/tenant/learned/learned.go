// Package learned holds the skills that a language model has written. The planner stores them, and any service reads them.
//
// Each intent has a history of revisions. A reader doesn't trust the planner: a revision runs only if it compiles here
// to the version that the sandbox passed, the documents that it was learned from are unchanged, and a supervisor or the
// tenant's settings activated it.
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

// Skills is the store of learned skills. It is safe for concurrent use.
type Skills struct {
	config  *compiled.Folder
	client  *bus.Client
	records records.Store
	// cache holds the compiled *skill.Skill for each sourceKey.
	cache sync.Map
}

// Open opens the store of learned skills. It reads none yet.
func Open(ctx context.Context, c *compiled.Folder, client *bus.Client) (*Skills, error) {
	l := &Skills{config: c, client: client}
	store, err := l.open(ctx, bus.Skills)
	if err != nil {
		return nil, err
	}
	l.records = store
	return l, nil
}

// History returns all that was learned for an intent, as it stands now.
func (l *Skills) History(ctx context.Context, tenant, intent string) (*pb.SkillHistory, error) {
	return l.Change(ctx, tenant, intent, func(*pb.SkillHistory) (bool, error) { return false, nil })
}

// Change lets the planner edit a history, which is stored if edit returns true. After a conflict, edit is called again.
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

// WithActive returns the tenant with the intent's learned skill, if one is active and may run. Otherwise it returns t.
func (l *Skills) WithActive(ctx context.Context, t *compiled.Tenant, intent string) (*compiled.Tenant, error) {
	if !t.Learnable(intent) {
		return t, nil
	}
	history, err := l.History(ctx, t.Name, intent)
	if err != nil {
		return t, err
	}
	if active := history.In(pb.Active); active != nil {
		if s, whyNot := l.Runnable(t, intent, active); whyNot == nil {
			return t.WithSkill(s), nil
		}
	}
	return t, nil
}

// WhyNoSkill says why an intent has no skill that runs.
func WhyNoSkill(h *pb.SkillHistory) string {
	latest := h.In()
	if h.Setback != "" || latest == nil {
		return cmp.Or(h.Setback, "the planner has proposed none")
	}
	return fmt.Sprintf("%s version %d is %s: %s", compiled.LearnedName(h.Intent), latest.Number, latest.State(), latest.Latest().Why)
}

// Report tells the planner whether a ticket's skill worked, if the skill is a learned one.
// A report that is lost only delays a suspension, so there is no error.
func (l *Skills) Report(ctx context.Context, h *pb.Header, kind pb.SkillReport_Kind) {
	if !NamedIn(h) {
		return
	}
	if kind == pb.SkillReport_KIND_WRITE_DONE { // a success matters only if it resets a count of refusals
		if history, _ := l.History(ctx, h.Tenant, h.Intent); len(history.In(pb.Active).GetRefusedFor()) == 0 {
			return
		}
	}
	_, _ = bus.Ask[*pb.SkillHistory](ctx, l.client, bus.SkillReports, &pb.SkillReport{
		Tenant: h.Tenant, Intent: h.Intent, SkillVersion: h.SkillVersion, Kind: kind,
		CustomerDigest: l.client.Signer.Digest([]byte(h.Requester.Name())),
	})
}
