// Package rulebook holds one tenant's compiled tools, skills and policy, which together are its Rulebook,
// and chooses the skill for a request.
package rulebook

import (
	"cmp"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/notice"
)

// A Rulebook is all that decides what a tenant's tickets may do. It doesn't change once it is compiled.
type Rulebook struct {
	// Name is the tenant's name.
	Name string
	// Live is false for a tenant in shadow mode, whose plans are only simulated.
	Live bool
	// ShadowSkills are only simulated, even if the tenant is live.
	ShadowSkills []string
	// Locales starts with the one for tickets whose language can't be told.
	Locales []locale.Locale
	Zone    *time.Location
	Notices notice.Texts

	Tools tool.Catalog
	// Lookups are the tools that find a customer, keyed by "id", "email" or "phone".
	Lookups map[string]*tool.Tool
	// Skills is keyed by name.
	Skills map[string]*skill.Skill
	// Active holds the skill that answers each intent.
	Active map[string]*skill.Skill
	// Unverified is the skill that answers a requester who must sign in first. It may be nil.
	Unverified *skill.Skill
	Policy     *policy.Policy
}

// Notice returns a notice in the customer's language or, failing that, in the tenant's first or in English.
func (r *Rulebook) Notice(name, language string) string {
	return r.Notices.In(name, language, r.Locales[0].String(), "en")
}

// LocaleFor returns the tenant's locale for a BCP 47 tag: the same one, or else the first in that language.
// An empty tag means that the ticket's language couldn't be told, and gets the tenant's first locale.
func (r *Rulebook) LocaleFor(tag string) (locale.Locale, bool) {
	wanted, err := locale.Parse(cmp.Or(tag, r.Locales[0].String()))
	if err != nil || tag == "und" { // x/text would guess English for an undetermined language
		return locale.Locale{}, false
	}
	i := slices.IndexFunc(r.Locales, func(l locale.Locale) bool { return l.String() == wanted.String() })
	if i < 0 {
		i = slices.IndexFunc(r.Locales, func(l locale.Locale) bool { return l.Language() == wanted.Language() })
	}
	if i < 0 {
		return locale.Locale{}, false
	}
	return r.Locales[i], true
}
