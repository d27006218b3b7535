package compiler

import (
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

var defaultLearning = compiled.Learning{Activation: "person", RequestsPerDay: 30}

func checkLearning(at yamlfile.Node, l compiled.Learning) {
	if l.Activation != "person" && !l.Automatic() {
		at.Key("activation").Errorf("`activation` must be person or automatic")
	}
	if l.RequestsPerDay < 0 {
		at.Key("requests_per_day").Errorf("`requests_per_day` is 0 or more")
	}
}

func checkShadow(at yamlfile.Node, s shadowSpec, t *compiled.Tenant) {
	for i, name := range s.Skills {
		if _, learnable := t.IntentOfLearned(name); t.Skills[name] == nil && !learnable {
			at.Key("skills").Index(i).Errorf("unknown skill %q; name one of %s, or %sINTENT", name, yamlfile.Choices(t.Skills), compiled.LearnedPrefix)
		}
	}
}

// shadowSpec adds to a tenant's mode.
type shadowSpec struct {
	// Skills are only simulated, even though the tenant is live.
	Skills []string `yaml:"skills"`
	// Note puts each draft in a private note for staff.
	Note bool `yaml:"note"`
}

var defaultConversations = compiled.Conversations{RepliesPerHour: 10, VerifiedRepliesPerHour: 100, ConfirmationExpiry: "24h"}

func checkConversations(at yamlfile.Node, c *compiled.Conversations) {
	if c.RepliesPerHour < 0 || c.VerifiedRepliesPerHour < 0 {
		at.Errorf("a cap on replies is 1 or more, or 0 for none")
	}
	c.Notices.Check(at.Key("notices"))
	c.ConfirmWithin = at.Key("confirmation_expiry").Duration(c.ConfirmationExpiry)
	if c.ConfirmWithin > limit.Memory {
		at.Key("confirmation_expiry").Errorf("a conversation is remembered for %d days, and a confirmation can't outlast it", limit.Memory/(24*time.Hour))
	}
}
