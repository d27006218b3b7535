package compiled

import (
	"maps"
	"strings"

	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// LearnedPrefix starts the name of every learned skill.
const LearnedPrefix = "learned_"

// LearnedName returns the name of every skill that is learned for an intent.
func LearnedName(intent string) string { return LearnedPrefix + intent }

// IntentOfLearned is the inverse of LearnedName, and reports whether the tenant has that intent.
func (t *Tenant) IntentOfLearned(name string) (string, bool) {
	intent, learned := strings.CutPrefix(name, LearnedPrefix)
	_, known := t.Intents[intent]
	return intent, learned && known
}

// Learnable reports whether an intent may get a learned skill, which it may only if no written skill answers it.
func (t *Tenant) Learnable(name string) bool {
	_, known := t.Intents[name]
	return known && name != outcome.NoIntent && t.Active[name] == nil
}

// WithSkill returns a copy of the tenant in which one more skill is active.
func (t *Tenant) WithSkill(s *skill.Skill) *Tenant {
	with := *t
	with.Skills, with.Active = maps.Clone(t.Skills), maps.Clone(t.Active)
	with.Skills[s.Name], with.Active[s.Intent] = s, s
	return &with
}
