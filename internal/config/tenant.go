package config

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // a tenant's time zone must not depend on the host's files

	"github.com/interlock/interlock/internal/intent"
	"github.com/interlock/interlock/internal/locale"
	"github.com/interlock/interlock/internal/policy"
	"github.com/interlock/interlock/internal/skill"
	"github.com/interlock/interlock/internal/slot"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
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

	Conversations Conversations `yaml:"conversations"`
	Shadow        Shadow        `yaml:"shadow"`
	Learning      Learning      `yaml:"learning" json:"-"`
	Drill         Drill         `yaml:"drill" json:"-"`

	Channels map[string]Channel `yaml:"channels" json:"-"`
}

// A Tenant is one company's compiled configuration.
type Tenant struct {
	Name string
	// Digest changes with anything that bears on what a ticket may do.
	Digest string
	Live   bool
	// Locales starts with the one for tickets whose language can't be told.
	Locales []locale.Locale
	Zone    *time.Location
	tool.Backends
	Tools tool.Catalog
	// Lookups is keyed by "id", "email" or "phone".
	Lookups  map[string]*tool.Tool
	Examples []intent.Example
	Slots    map[string]*slot.Finder
	Skills   map[string]*skill.Skill
	// Active is keyed by intent.
	Active map[string]*skill.Skill
	// Unverified may be nil.
	Unverified *skill.Skill
	Policy     *policy.Policy

	// Intents holds the description of each.
	Intents       map[string]string
	Vocabulary    skill.Vocabulary
	Conversations Conversations
	Shadow        Shadow
	Learning      Learning
	Drill         Drill
	// Channels is keyed by HTTPChannel or the name of a helpdesk.
	Channels map[string]Channel
}

// Drill names whom `interlock drill` poses as.
type Drill struct {
	// Customers are the e-mail addresses or ids of at least two who have records.
	Customers []string `yaml:"customers"`
	// Keys are ids of records of theirs that no tool lists.
	Keys []string `yaml:"keys"`
}

// Folder returns the tenant's own folder, from the operator's.
func (t *Tenant) Folder() string { return "tenants/" + t.Name }

// tenant compiles in rounds and stops after one that fails, since the next would only echo its mistakes.
func (l *loader) tenant(t *Tenant) {
	clean := l.problems.File(t.Folder()).Watch()
	at, spec, folders := l.basics(t)
	if !clean() {
		return
	}

	t.Tools = tool.NewCatalog()
	for name, doc := range l.named(folders, "tools") {
		t.Tools[name] = tool.Compile(doc, t.Backends)
	}
	intents := l.intents(t)
	slots, slotSpecs := l.slots(folders, t)
	if !clean() {
		return
	}

	t.Tools.Link()
	lookups(at.Key("customers"), spec.Customers, t)
	t.Policy = policy.Compile(l.document(t.Folder()+"/policy.yaml"), t.Tools, intents, t.Zone)
	t.Vocabulary = skill.Vocabulary{Tools: t.Tools, Slots: slots, AllowUnasked: l.config.Format == FirstFormat}
	l.skills(folders, intents, t)
	if !clean() {
		return
	}

	if t.Unverified = t.Skills[spec.Unverified]; spec.Unverified != "" && (t.Unverified == nil || t.Unverified.NeedsCustomer()) {
		at.Key("unverified").Errorf("`unverified` must name a skill that uses no customer-scoped tool")
	}
	t.Shadow, t.Learning, t.Drill = spec.Shadow, spec.Learning, spec.Drill
	t.Shadow.check(at.Key("shadow"), t)
	t.Learning.check(at.Key("learning"))
	versions := map[string]string{}
	for name, s := range t.Skills {
		versions["skill "+name] = s.Version
	}
	for name, declared := range t.Tools {
		versions["tool "+name] = declared.Version
	}
	if !t.Vocabulary.AllowUnasked {
		versions["format"] = strconv.Itoa(l.config.Format)
	}
	t.Digest = source.Version(spec, slotSpecs, versions, t.Policy.Version)
}

// basics applies tenant.yaml, and returns the folders to read, with the tenant's own last.
func (l *loader) basics(t *Tenant) (at source.Node, spec tenantSpec, folders []string) {
	spec = tenantSpec{Mode: "shadow", Locales: []string{"en-US"}, Timezone: "UTC", Conversations: defaultConversations, Learning: defaultLearning}
	at = l.document(t.Folder() + "/tenant.yaml")
	at.Decode(&spec)
	t.Conversations = spec.Conversations
	t.Conversations.check(at.Key("conversations"))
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
		if info, err := fs.Stat(l.files, folders[i]); err != nil || !info.IsDir() {
			at.Key("include").Index(i).Errorf("there is no folder %q beside %s", folder, File)
		}
		if shared, ok := l.lookalike(folders[i] + "/policy.yaml"); ok && folders[i] != t.Folder() && path.Dir(folders[i]) != "tenants" {
			l.problems.File(shared).Errorf("a policy is not shared, so this one would be ignored; move it to each tenant's folder")
		}
	}
	return at, spec, append(folders, t.Folder())
}

func lookups(at source.Node, names map[string]string, t *Tenant) {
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

func (l *loader) skills(folders []string, intents map[string]bool, t *Tenant) {
	t.Skills, t.Active = map[string]*skill.Skill{}, map[string]*skill.Skill{}
	for name, at := range source.Sorted(l.named(folders, "skills")) {
		s := skill.Compile(at, t.Vocabulary)
		switch t.Skills[name] = s; {
		case s == nil:
		case s.NeedsCustomer() && len(t.Lookups) == 0:
			at.Errorf("the skill reads a customer's records, so %s/tenant.yaml needs `customers`", t.Folder())
		case s.Intent == "":
		case !intents[s.Intent] || s.Intent == intent.Unknown:
			at.Key("intent").Errorf("%s/intents.yaml has no examples of %q that a skill could answer", t.Folder(), s.Intent)
		case t.Active[s.Intent] != nil:
			at.Key("intent").Errorf("%s already answers %s, and an intent has one skill", t.Active[s.Intent].Name, s.Intent)
		default:
			t.Active[s.Intent] = s
		}
	}
}

// LocaleFor returns the tenant's locale for a BCP 47 tag, which is empty if the text gave no evidence.
func (t *Tenant) LocaleFor(tag string) (locale.Locale, bool) {
	wanted, err := locale.Parse(cmp.Or(tag, t.Locales[0].String()))
	i := slices.IndexFunc(t.Locales, func(l locale.Locale) bool { return l.String() == wanted.String() })
	if i < 0 {
		i = slices.IndexFunc(t.Locales, func(l locale.Locale) bool { return l.Language() == wanted.Language() })
	}
	if err != nil || i < 0 || tag == "und" { // x/text would guess English for an undetermined language
		return locale.Locale{}, false
	}
	return t.Locales[i], true
}
