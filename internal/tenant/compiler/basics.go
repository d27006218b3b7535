package compiler

import (
	"io/fs"
	"path"
	"time"
	_ "time/tzdata" // a tenant's time zone must not depend on the host's files

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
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

// basics applies tenant.yaml. It returns the folders that hold the tenant's tools, skills and slots, with its own last.
func (l loader) basics(t *compiled.Tenant) (at yamlfile.Node, spec tenantSpec, folders []string) {
	spec = tenantSpec{
		Mode: "shadow", Locales: []string{"en-US"}, Timezone: "UTC", Conversations: defaultConversations, Learning: defaultLearning,
	}
	at = l.Document(t.Path() + "/tenant.yaml")
	at.Decode(&spec)

	t.Conversations = spec.Conversations
	checkConversations(at.Key("conversations"), &t.Conversations)
	t.Notices = t.Conversations.Notices
	t.Channels = checkChannels(at.Key("channels"), spec.Channels)
	if spec.Mode != "live" && spec.Mode != "shadow" {
		at.Key("mode").Errorf("`mode` must be shadow or live")
	}
	t.Live = spec.Mode == "live"
	t.Locales = parseLocales(at.Key("locales"), spec.Locales)
	t.Zone = parseZone(at.Key("timezone"), spec.Timezone)
	t.Backends = spec.Backends
	spec.Check(at)
	return at, spec, append(l.includes(at.Key("include"), spec.Include, t), t.Path())
}

func parseLocales(at yamlfile.Node, tags []string) (locales []locale.Locale) {
	if len(tags) == 0 {
		at.Errorf("name at least one locale, such as en-US")
	}
	for i, tag := range tags {
		parsed, err := locale.Parse(tag)
		at.Index(i).Check(err)
		locales = append(locales, parsed)
	}
	return locales
}

func parseZone(at yamlfile.Node, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		at.Errorf("%q is not a time zone such as UTC or America/Sao_Paulo", name)
	}
	return zone
}

// includes checks the folders that a tenant shares with others, and returns their clean paths.
func (l loader) includes(at yamlfile.Node, names []string, t *compiled.Tenant) (folders []string) {
	for i, name := range names {
		folder := path.Clean(name)
		folders = append(folders, folder)
		if info, err := fs.Stat(l.Files, folder); err != nil || !info.IsDir() {
			at.Index(i).Errorf("there is no folder %q beside %s", name, settings.File)
		}
		belongsToATenant := folder == t.Path() || path.Dir(folder) == "tenants"
		if policyFile, found := l.Lookalike(folder + "/policy.yaml"); found && !belongsToATenant {
			l.Problems.File(policyFile).Errorf("a policy is not shared, so this one would be ignored; move it to each tenant's folder")
		}
	}
	return folders
}

var defaultConversations = compiled.Conversations{RepliesPerHour: 10, VerifiedRepliesPerHour: 100, ConfirmationExpiry: "24h"}

func checkConversations(at yamlfile.Node, c *compiled.Conversations) {
	if c.RepliesPerHour < 0 || c.VerifiedRepliesPerHour < 0 {
		at.Errorf("a cap on replies is 1 or more, or 0 for none")
	}
	c.Notices.Check(at.Key("notices"))
	c.ConfirmWithin = at.Key("confirmation_expiry").Duration(c.ConfirmationExpiry)
	if c.ConfirmWithin > limit.ConversationExpiry {
		at.Key("confirmation_expiry").Errorf("a conversation is remembered for %d days, and a confirmation can't outlast it", limit.ConversationExpiry/(24*time.Hour))
	}
}
