package config

import (
	"slices"

	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/skill"
	"github.com/interlock/interlock/internal/source"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Shadow adds to a tenant's mode.
type Shadow struct {
	// Skills are only simulated, even though the tenant is live.
	Skills []string `yaml:"skills"`
	// Note puts each draft in a private note for staff.
	Note bool `yaml:"note"`
}

func (s Shadow) check(at source.Node, t *Tenant) {
	for i, name := range s.Skills {
		if _, learnable := t.IntentOfLearned(name); t.Skills[name] == nil && !learnable {
			at.Key("skills").Index(i).Errorf("unknown skill %q; name one of %s, or %sINTENT", name, source.Choices(t.Skills), learnedPrefix)
		}
	}
}

// Executes reports whether a skill may have effects, or is only simulated.
func (t *Tenant) Executes(skill string) bool {
	return t.Live && !slices.Contains(t.Shadow.Skills, skill)
}

// Admit returns the skill that may run for a request, and names it in the header.
// Otherwise it returns the *outcome.Stop that sends the ticket to a person.
func (t *Tenant) Admit(h *pb.Header, state *pb.State) (*skill.Skill, error) {
	s := t.Active[h.Intent]
	err := t.Policy.Admit(h, state, s)
	if stop, ok := outcome.AsStop(err); ok && stop.Reason == outcome.Unverified && t.Unverified != nil {
		t.shadow(h, s)
		s = t.Unverified
		err = t.Policy.Admit(h, state, s)
	}
	if err != nil {
		h.Skill, h.SkillVersion = "", ""
		return nil, err
	}
	t.shadow(h, s)
	h.Skill, h.SkillVersion = s.Name, s.Version
	return s, nil
}

func (t *Tenant) shadow(h *pb.Header, s *skill.Skill) {
	if h.Mode == pb.Mode_MODE_LIVE && !t.Executes(s.Name) {
		h.Mode = pb.Mode_MODE_SHADOW
	}
}
