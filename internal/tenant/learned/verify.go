package learned

import (
	"errors"
	"fmt"
	"os"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Compile checks a learned skill by the same rules as a written one. Its error is yamlfile.Problems.
func Compile(t *compiled.Tenant, intent, text string) (*skill.Skill, error) {
	var problems yamlfile.Problems
	name := compiled.LearnedName(intent)
	at := problems.File(name)
	if docs := problems.Parse(name, text); len(docs) == 1 {
		at = docs[0]
	}
	s := skill.Compile(at, t.Vocabulary)
	switch {
	case s == nil:
	case s.Name != name || s.Intent != intent:
		at.Errorf("the skill must be %s, for the intent %s", name, intent)
	case s.NeedsCustomer() && len(t.Lookups) == 0:
		at.Errorf("this tenant can't identify customers, so use no customer-scoped tool")
	}
	return s, problems.Err()
}

// DocumentDigest returns the digest of a file in the operator's folder, or "" if the file can't be read.
func DocumentDigest(c *compiled.Folder, path string) string {
	text, err := yamlfile.ReadText(os.DirFS(c.Dir), path)
	if err != nil {
		return ""
	}
	return yamlfile.Version(text)
}

type sourceKey struct{ tenant, intent, source string }

// Current returns a revision's compiled skill. Its error says which tool, slot or document has changed since it was learned.
func (l *Skills) Current(t *compiled.Tenant, intent string, r *pb.Revision) (*skill.Skill, error) {
	key := sourceKey{t.Name, intent, r.Source}
	cached, _ := l.cache.Load(key)
	s, _ := cached.(*skill.Skill)
	if s == nil {
		var err error
		if s, err = Compile(t, intent, r.Source); err != nil {
			return nil, fmt.Errorf("it doesn't compile with today's tools and slots: %w", err)
		}
		l.cache.Store(key, s)
	}
	if s.Version != r.SkillVersion {
		return nil, errors.New("a tool or slot that it uses has changed")
	}
	for path, digest := range yamlfile.Sorted(r.Documents) {
		if DocumentDigest(l.config, path) != digest {
			return nil, fmt.Errorf("%s, from which it was learned, has changed", path)
		}
	}
	return s, nil
}

// Verdict returns what the sandbox has signed about a revision, or nil.
func (l *Skills) Verdict(tenant string, r *pb.Revision) *pb.Verdict {
	verified, _ := seal.Open[*pb.Verdict](l.client.Keys, r.Verdict)
	if v := verified.Message(); v.GetTenant() == tenant && v.GetSkillVersion() == r.SkillVersion {
		return v
	}
	return nil
}

// Runnable returns a revision's skill if it is current, has passed the sandbox, and has been activated.
func (l *Skills) Runnable(t *compiled.Tenant, intent string, r *pb.Revision) (*skill.Skill, error) {
	s, err := l.Current(t, intent, r)
	switch {
	case err != nil:
		return nil, err
	case !l.Verdict(t.Name, r).Passed():
		return nil, errors.New("it has no pass from the sandbox")
	case t.Learning.Automatic() && s.Risk() <= tool.Medium && !s.NeedsConsent():
		// A skill that needs consent never activates itself: only a person can tell whether its confirmation's words are true.
		return s, nil
	}
	order, _ := seal.Open[*pb.Activation](l.client.Keys, r.Activation)
	if a := order.Message(); a.GetTenant() != t.Name || a.GetSkillVersion() != s.Version ||
		!l.config.Users.May(order.Signer(), settings.Supervisor, t.Name) {
		return nil, errors.New("none of the tenant's present supervisors has activated it")
	}
	return s, nil
}

// State returns a revision's state and its cause. An active revision that can no longer run
// counts as suspended, even before the planner has noticed.
func (l *Skills) State(t *compiled.Tenant, intent string, r *pb.Revision) (state, why string) {
	if r.State() == pb.Active {
		if _, err := l.Runnable(t, intent, r); err != nil {
			return pb.Suspended, err.Error()
		}
	}
	return r.State(), r.Latest().GetWhy()
}

// Rollback returns the order that a supervisor signs to suspend the active revision. It activates instead
// the most recently retired revision that can still run, if there is one.
func (l *Skills) Rollback(t *compiled.Tenant, h *pb.SkillHistory) *pb.Activation {
	var target *pb.Revision
	for _, r := range h.Revisions {
		_, err := l.Current(t, h.Intent, r)
		if err == nil && r.State() == pb.Retired && !r.Latest().At.AsTime().Before(target.Latest().GetAt().AsTime()) {
			target = r
		}
	}
	order := h.Activation(target)
	order.Rollback = true
	return order
}
