package compiled

import (
	"fmt"
	"maps"
	"slices"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// HTTPChannel is the name of the channel that speaks the public contract. Any other is a helpdesk's.
const HTTPChannel = "http"

// A Channel carries tickets and outcomes for a ticket system that doesn't use the bus.
type Channel struct {
	// URL takes the webhooks of the HTTP channel, or is a helpdesk's own address.
	URL string `yaml:"url"`
	// Secrets sign requests. There is more than one while they are rotated.
	Secrets []secret.Ref `yaml:"secrets"`
	// TicketsPerMinute is how many each instance takes. The default is limit.TicketsPerMinute.
	TicketsPerMinute int `yaml:"tickets_per_minute"`

	// Account and Token are only for a helpdesk: the number of the tenant's account there, and the bot's key to its API.
	Account uint64     `yaml:"account"`
	Token   secret.Ref `yaml:"token"`
	// IdentitySecrets verify the tokens with which the shop says who a helpdesk's visitor is.
	// There is more than one while they are rotated.
	IdentitySecrets []secret.Ref `yaml:"identity_secrets"`
	// Teams has the helpdesk's number for each team that policy or a skill may name.
	Teams map[string]uint64 `yaml:"teams"`
}

// TrustsSignIn reports whether a helpdesk's own sign-in verifies a customer, in a folder of the given format.
func (c Channel) TrustsSignIn(format int) bool {
	return format == settings.FirstFormat && len(c.IdentitySecrets) == 0
}

// ChannelWarnings warns of each helpdesk that has no safe way to verify a customer, in a folder of the given format.
func (t *Tenant) ChannelWarnings(format int) (warnings []string) {
	for name, c := range yamlfile.Sorted(t.Channels) {
		if name == HTTPChannel || len(c.IdentitySecrets) > 0 {
			continue
		}
		problem := "verifies nobody, so no skill that needs a customer can run"
		if c.TrustsSignIn(format) {
			problem = "trusts hmac_verified, so a visitor who merges into another customer's contact can reach that customer's records"
		}
		warnings = append(warnings, fmt.Sprintf("%s/tenant.yaml: channels.%s %s; add `identity_secrets` and have your site sign a token, as docs/channels.md shows",
			t.Path(), name, problem))
	}
	return warnings
}

// ChannelNames returns the names of the tenant's channels, in order.
func (t *Tenant) ChannelNames() []string { return slices.Sorted(maps.Keys(t.Channels)) }
