package compiler

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // a tenant's time zone must not depend on the host's files

	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/understand/intent"
)

// tenantSpec is tenant.yaml.
type tenantSpec struct {
	// Mode is "shadow", the default, or "live".
	Mode string `yaml:"mode"`
	// Locales are those that the tenant answers in. The default is en-US.
	Locales []string `yaml:"locales"`
	// Timezone decides what day it is. The default is UTC.
	Timezone string `yaml:"timezone"`
	// Include names folders whose tools, skills and slots the tenant shares.
	Include       []string `yaml:"include"`
	tool.Backends `yaml:",inline"`
	// Customers names the lookup tool for each way in which a requester may be verified.
	Customers map[string]string `yaml:"customers"`
	// Unverified names the skill for requesters who must sign in first. By default a person gets them.
	Unverified string `yaml:"unverified"`

	Conversations compiled.Conversations `yaml:"conversations"`
	Shadow        shadowSpec             `yaml:"shadow"`
	Learning      compiled.Learning      `yaml:"learning" json:"-"`
	Drill         compiled.Drill         `yaml:"drill" json:"-"`

	Channels map[string]compiled.Channel `yaml:"channels" json:"-"`
}

// tenant compiles in rounds and stops after one that fails, since the next would only echo its mistakes.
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
	t.Vocabulary = skill.Vocabulary{Tools: t.Tools, Slots: slots, AllowUnasked: l.format == settings.FirstFormat}
	l.skills(folders, intents, t)
	if !clean() {
		return
	}

	if t.Unverified = t.Skills[spec.Unverified]; spec.Unverified != "" && (t.Unverified == nil || t.Unverified.NeedsCustomer()) {
		at.Key("unverified").Errorf("`unverified` must name a skill that uses no customer-scoped tool")
	}
	t.ShadowSkills, t.ShadowNote = spec.Shadow.Skills, spec.Shadow.Note
	t.Learning, t.Drill = spec.Learning, spec.Drill
	checkShadow(at.Key("shadow"), spec.Shadow, t)
	checkLearning(at.Key("learning"), t.Learning)
	versions := map[string]string{}
	for name, s := range t.Skills {
		versions["skill "+name] = s.Version
	}
	for name, declared := range t.Tools {
		versions["tool "+name] = declared.Version
	}
	if !t.Vocabulary.AllowUnasked {
		versions["format"] = strconv.Itoa(l.format)
	}
	t.Digest = yamlfile.Version(spec, slotSpecs, versions, t.Policy.Version)
}

// basics applies tenant.yaml, and returns the folders to read, with the tenant's own last.
func (l loader) basics(t *compiled.Tenant) (at yamlfile.Node, spec tenantSpec, folders []string) {
	spec = tenantSpec{Mode: "shadow", Locales: []string{"en-US"}, Timezone: "UTC", Conversations: defaultConversations, Learning: defaultLearning}
	at = l.Document(t.Path() + "/tenant.yaml")
	at.Decode(&spec)
	t.Conversations = spec.Conversations
	checkConversations(at.Key("conversations"), &t.Conversations)
	t.Notices = t.Conversations.Notices
	t.Channels = checkChannels(at.Key("channels"), spec.Channels)
	if t.Live = spec.Mode == "live"; !t.Live && spec.Mode != "shadow" {
		at.Key("mode").Errorf("`mode` must be shadow or live")
	}
	if len(spec.Locales) == 0 {
		at.Key("locales").Errorf("name at least one locale, such as en-US")
	}
	for i, tag := range spec.Locales {
		parsed, err := locale.Parse(tag)
		at.Key("locales").Index(i).Check(err)
		t.Locales = append(t.Locales, parsed)
	}
	var err error
	if t.Zone, err = time.LoadLocation(spec.Timezone); err != nil || t.Zone == time.Local {
		at.Key("timezone").Errorf("%q is not a time zone such as UTC or America/Sao_Paulo", spec.Timezone)
	}
	t.Backends = spec.Backends
	spec.Check(at)
	for i, folder := range spec.Include {
		folders = append(folders, path.Clean(folder))
		if info, err := fs.Stat(l.Files, folders[i]); err != nil || !info.IsDir() {
			at.Key("include").Index(i).Errorf("there is no folder %q beside %s", folder, settings.File)
		}
		if shared, ok := l.Lookalike(folders[i] + "/policy.yaml"); ok && folders[i] != t.Path() && path.Dir(folders[i]) != "tenants" {
			l.Problems.File(shared).Errorf("a policy is not shared, so this one would be ignored; move it to each tenant's folder")
		}
	}
	return at, spec, append(folders, t.Path())
}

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
		switch t.Skills[name] = s; {
		case s == nil:
		case s.NeedsCustomer() && len(t.Lookups) == 0:
			at.Errorf("the skill reads a customer's records, so %s/tenant.yaml needs `customers`", t.Path())
		case s.Intent == "":
		case !intents[s.Intent] || s.Intent == intent.Unknown:
			at.Key("intent").Errorf("%s/intents.yaml has no examples of %q that a skill could answer", t.Path(), s.Intent)
		case t.Active[s.Intent] != nil:
			at.Key("intent").Errorf("%s already answers %s, and an intent has one skill", t.Active[s.Intent].Name, s.Intent)
		default:
			t.Active[s.Intent] = s
		}
	}
}
