package compiled

import (
	"time"

	"github.com/interlock/interlock/internal/rules/rulebook"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/notice"
)

// A Tenant is one company's compiled configuration.
type Tenant struct {
	rulebook.Rulebook
	// Digest changes with anything that bears on what a ticket may do.
	Digest string
	tool.Backends
	// Intents and Slots are declarations. compiler.NewExtractor builds the models that find them in a text.
	Intents map[string]Intent
	Slots   map[string]value.SlotSpec
	// Vocabulary is what a learned skill is compiled against.
	Vocabulary skill.Vocabulary

	Conversations Conversations
	// ShadowNote puts the draft of each simulated reply in a private note for staff.
	ShadowNote bool
	Learning   Learning
	Drill      Drill
	// Channels is keyed by HTTPChannel or the name of a helpdesk.
	Channels map[string]Channel
}

// An Intent is one kind of request, as intents.yaml declares it.
type Intent struct {
	Description string   `yaml:"description"`
	Examples    []string `yaml:"examples"`
}

// Drill names the customers whom `interlock drill` poses as.
type Drill struct {
	// Customers are the e-mail addresses or ids of at least two customers who have records.
	Customers []string `yaml:"customers"`
	// Keys are ids of those customers' records that no tool lists.
	Keys []string `yaml:"keys"`
}

// Path returns the tenant's own folder, from the operator's.
func (t *Tenant) Path() string { return settings.TenantPath(t.Name) }

// Learning says how a tenant's learned skills are requested and activated.
type Learning struct {
	// Activation is "person", the default, or "automatic" for skills without a High tool.
	Activation string `yaml:"activation"`
	// RequestsPerDay bounds the requests to the model in any 24 hours, repairs included. The default is 30.
	RequestsPerDay int `yaml:"requests_per_day"`
}

// Automatic reports whether Low and Medium skills activate themselves.
func (l Learning) Automatic() bool { return l.Activation == "automatic" }

// Conversations says how much a tenant says to customers, and in which words. A cap of 0 is none.
type Conversations struct {
	// RepliesPerHour caps replies to an unverified sender, and to any sender in one conversation. The default is 10.
	RepliesPerHour int `yaml:"replies_per_hour"`
	// VerifiedRepliesPerHour caps replies to a verified sender in all. The default is 100.
	VerifiedRepliesPerHour int          `yaml:"verified_replies_per_hour"`
	Notices                notice.Texts `yaml:"notices"`
	// ConfirmationExpiry is how long a customer has to say yes. The default is 24h.
	ConfirmationExpiry string        `yaml:"confirmation_expiry" json:"-"`
	ConfirmWithin      time.Duration `yaml:"-" json:"-"`
}
