package config

import (
	"time"

	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/notice"
	"github.com/interlock/interlock/internal/source"
)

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

var defaultConversations = Conversations{RepliesPerHour: 10, VerifiedRepliesPerHour: 100, ConfirmationExpiry: "24h"}

func (c *Conversations) check(at source.Node) {
	if c.RepliesPerHour < 0 || c.VerifiedRepliesPerHour < 0 {
		at.Errorf("a cap on replies is 1 or more, or 0 for none")
	}
	c.Notices.Check(at.Key("notices"))
	c.ConfirmWithin = at.Key("confirmation_expiry").Duration(c.ConfirmationExpiry)
	if c.ConfirmWithin > limit.Memory {
		at.Key("confirmation_expiry").Errorf("a conversation is remembered for %d days, and a confirmation can't outlast it", limit.Memory/(24*time.Hour))
	}
}

// Notice returns a notice in the customer's language or, failing that, in the tenant's first or in English.
func (t *Tenant) Notice(name, language string) string {
	return t.Conversations.Notices.In(name, language, t.Locales[0].String(), "en")
}
