package compiler

import (
	"slices"
	"strconv"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/understand/intent"
)

// tenant compiles in rounds. It stops after a round with mistakes, since the next would only report their consequences.
func (l loader) tenant(t *compiled.Tenant) {
	clean := l.Problems.File(t.Path()).Watch()
	at, spec, folders := l.basics(t)
	if !clean() {
		return
	}

	t.Tools = tool.NewCatalog()
	for name, doc := range l.Named(folders, "tools") {
		t.Tools[name] = tool.Compile(doc, t.Backends)
	}
	intents := l.intents(t)
	slots, slotSpecs := l.slots(folders, t)
	if !clean() {
		return
	}

	t.Tools.Link()
	lookups(at.Key("customers"), spec.Customers, t)
	t.Policy = policy.Compile(l.Document(t.Path()+"/policy.yaml"), t.Tools, intents, t.Zone)
	t.Vocabulary = skill.Vocabulary{Tools: t.Tools, Slots: slots, FirstFormat: l.format == settings.FirstFormat}
	l.skills(folders, intents, t)
	if !clean() {
		return
	}

	t.Unverified = t.Skills[spec.Unverified]
	if spec.Unverified != "" && (t.Unverified == nil || t.Unverified.NeedsCustomer()) {
		at.Key("unverified").Errorf("`unverified` must name a skill that uses no customer-scoped tool")
	}
	t.ShadowSkills = spec.Shadow.Skills
	t.ShadowNote = spec.Shadow.Note
	t.Learning = spec.Learning
	t.Drill = spec.Drill
	checkShadow(at.Key("shadow"), spec.Shadow, t)
	checkLearning(at.Key("learning"), t.Learning)
	t.Digest = l.digest(t, spec, slotSpecs)
}

// digest covers the JSON of the specs, names of fields included. Tickets on their way carry it, so it must
// stay the same for an unchanged folder from one release to the next.
func (l loader) digest(t *compiled.Tenant, spec tenantSpec, slots map[string]slotSpec) string {
	versions := map[string]string{}
	for name, s := range t.Skills {
		versions["skill "+name] = s.Version
	}
	for name, declared := range t.Tools {
		versions["tool "+name] = declared.Version
	}
	if l.format != settings.FirstFormat {
		versions["format"] = strconv.Itoa(l.format)
	}
	return yamlfile.Version(spec, slots, versions, t.Policy.Version)
}

// lookups finds the tools that `customers` names, which turn a verified requester into a customer.
func lookups(at yamlfile.Node, names map[string]string, t *compiled.Tenant) {
	t.Lookups = map[string]*tool.Tool{}
	for field, name := range names {
		found := t.Tools[name]
		switch {
		case !slices.Contains([]string{"id", "email", "phone"}, field):
			at.Key(field).Errorf("a requester is verified by id, email or phone")
		case found == nil || found.Scope != tool.Lookup || found.Params[field] != (value.Field{Type: value.String}):
			at.Key(field).Errorf("%s must be a tool with `scope: lookup` and `params: { %s: string }`", name, field)
		default:
			t.Lookups[field] = found
		}
	}
}

func (l loader) skills(folders []string, intents map[string]bool, t *compiled.Tenant) {
	t.Skills, t.Active = map[string]*skill.Skill{}, map[string]*skill.Skill{}
	for name, at := range yamlfile.Sorted(l.Named(folders, "skills")) {
		s := skill.Compile(at, t.Vocabulary)
		t.Skills[name] = s
		switch {
		case s == nil: // Compile has reported why
		case s.NeedsCustomer() && len(t.Lookups) == 0:
			at.Errorf("the skill reads a customer's records, so %s/tenant.yaml needs `customers`", t.Path())
		case s.Intent == "": // such a skill runs only if `unverified` names it
		case !intents[s.Intent] || s.Intent == intent.Unknown:
			at.Key("intent").Errorf("%s/intents.yaml has no examples of %q that a skill could answer", t.Path(), s.Intent)
		case t.Active[s.Intent] != nil:
			at.Key("intent").Errorf("%s already answers %s, and an intent has one skill", t.Active[s.Intent].Name, s.Intent)
		default:
			t.Active[s.Intent] = s
		}
	}
}

var defaultLearning = compiled.Learning{Activation: "person", RequestsPerDay: 30}

func checkLearning(at yamlfile.Node, l compiled.Learning) {
	if l.Activation != "person" && !l.Automatic() {
		at.Key("activation").Errorf("`activation` must be person or automatic")
	}
	if l.RequestsPerDay < 0 {
		at.Key("requests_per_day").Errorf("`requests_per_day` is 0 or more")
	}
}

// shadowSpec is `shadow` in tenant.yaml, which refines the tenant's `mode`.
type shadowSpec struct {
	// Skills are only simulated, even though the tenant is live.
	Skills []string `yaml:"skills"`
	// Note puts each draft in a private note for staff.
	Note bool `yaml:"note"`
}

func checkShadow(at yamlfile.Node, s shadowSpec, t *compiled.Tenant) {
	for i, name := range s.Skills {
		if _, learnable := t.IntentOfLearned(name); t.Skills[name] == nil && !learnable {
			at.Key("skills").Index(i).Errorf("unknown skill %q; name one of %s, or %sINTENT", name, yamlfile.Choices(t.Skills), compiled.LearnedPrefix)
		}
	}
}
