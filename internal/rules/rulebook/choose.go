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
func (r *Rulebook) ChooseSkill(header *pb.Header, state *pb.State) (*skill.Skill, error) {
	chosen := r.Active[header.Intent]
	err := r.Policy.Allow(header, state, chosen)
	if stop, ok := outcome.AsStop(err); ok && stop.Reason == outcome.Unverified && r.Unverified != nil {
		// If the skill that was asked for is in shadow mode, the request to sign in is only simulated too.
		r.downgradeToShadow(header, chosen)
		chosen = r.Unverified
		err = r.Policy.Allow(header, state, chosen)
	}
	if err != nil {
		header.Skill, header.SkillVersion = "", ""
		return nil, err
	}
	r.downgradeToShadow(header, chosen)
	header.Skill, header.SkillVersion = chosen.Name, chosen.Version
	return chosen, nil
}

// downgradeToShadow puts a live ticket in shadow mode if the skill is only simulated.
func (r *Rulebook) downgradeToShadow(header *pb.Header, chosen *skill.Skill) {
	if header.Mode == pb.Mode_MODE_LIVE && !r.Executes(chosen.Name) {
		header.Mode = pb.Mode_MODE_SHADOW
	}
}
