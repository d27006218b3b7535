package rulebook

import (
	"slices"

	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Executes reports whether a skill may have effects, or is only simulated.
func (r *Rulebook) Executes(skill string) bool {
	return r.Live && !slices.Contains(r.ShadowSkills, skill)
}

// ChooseSkill is the risk service's decision. It returns the skill that may run for a request, and names it in the header.
// Otherwise it returns the *outcome.Stop that sends the ticket to a person.
func (r *Rulebook) ChooseSkill(h *pb.Header, state *pb.State) (*skill.Skill, error) {
	s := r.Active[h.Intent]
	err := r.Policy.Allow(h, state, s)
	if stop, ok := outcome.AsStop(err); ok && stop.Reason == outcome.Unverified && r.Unverified != nil {
		r.downgradeToShadow(h, s)
		s = r.Unverified
		err = r.Policy.Allow(h, state, s)
	}
	if err != nil {
		h.Skill, h.SkillVersion = "", ""
		return nil, err
	}
	r.downgradeToShadow(h, s)
	h.Skill, h.SkillVersion = s.Name, s.Version
	return s, nil
}

func (r *Rulebook) downgradeToShadow(h *pb.Header, s *skill.Skill) {
	if h.Mode == pb.Mode_MODE_LIVE && !r.Executes(s.Name) {
		h.Mode = pb.Mode_MODE_SHADOW
	}
}
