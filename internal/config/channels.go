package config

import (
	"cmp"
	"fmt"
	"net"
	"net/url"

	"github.com/interlock/interlock/internal/helpdesk"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/secret"
	"github.com/interlock/interlock/internal/source"
)

const (
	// HTTPChannel is the name of the channel that speaks the public contract. Any other is a helpdesk's.
	HTTPChannel = "http"
	// ChannelsOff, in place of an address, makes an instance neither listen nor deliver. Its outcomes wait for one that does.
	ChannelsOff = "off"
)

// Listener is what all tenants' channels share.
type Listener struct {
	// Listen is where ingest takes their requests. The default is 127.0.0.1:8420; port 0 takes any.
	Listen string `yaml:"listen"`
}

func (l Listener) check(at source.Node) {
	if _, _, err := net.SplitHostPort(l.Listen); err != nil && l.Listen != ChannelsOff {
		at.Key("listen").Errorf("`listen` is a host and port, such as 127.0.0.1:8420, or off")
	}
}

// A Channel is a way in and out for a ticket system that doesn't use the bus.
type Channel struct {
	// URL takes the webhooks of the HTTP channel, or is a helpdesk's own address.
	URL string `yaml:"url"`
	// Secrets sign requests. There is more than one while they are rotated.
	Secrets []secret.Ref `yaml:"secrets"`
	// TicketsPerMinute is how many each instance takes. The default is limit.TicketsPerMinute.
	TicketsPerMinute int `yaml:"tickets_per_minute"`

	// Account and Token are a helpdesk's: the tenant's number there, and the bot's key to its API.
	Account uint64     `yaml:"account"`
	Token   secret.Ref `yaml:"token"`
	// IdentitySecrets verify the tokens with which the shop says who a helpdesk's visitor is. There is more than one while they are rotated.
	IdentitySecrets []secret.Ref `yaml:"identity_secrets"`
	// Teams has the helpdesk's number for each team that policy or a skill may name.
	Teams map[string]uint64 `yaml:"teams"`
}

// TrustsSignIn reports whether a helpdesk's own sign-in verifies a customer, in a folder of the given format.
func (c Channel) TrustsSignIn(format int) bool {
	return format == FirstFormat && len(c.IdentitySecrets) == 0
}

// ChannelWarnings names each helpdesk that has no sound way to verify a customer, in a folder of the given format.
func (t *Tenant) ChannelWarnings(format int) (warnings []string) {
	for name, c := range source.Sorted(t.Channels) {
		if name == HTTPChannel || len(c.IdentitySecrets) > 0 {
			continue
		}
		problem := "verifies nobody, so no skill that needs a customer can run"
		if c.TrustsSignIn(format) {
			problem = "trusts hmac_verified, so a visitor who merges into another customer's contact can reach that customer's records"
		}
		warnings = append(warnings, fmt.Sprintf("%s/tenant.yaml: channels.%s %s; add `identity_secrets` and have your site sign a token, as docs/channels.md shows", t.Folder(), name, problem))
	}
	return warnings
}

func checkChannels(at source.Node, channels map[string]Channel) map[string]Channel {
	for name, c := range channels {
		at := at.Key(name)
		if name != HTTPChannel && helpdesk.Kinds[name] == nil {
			at.Errorf("unknown channel %q; there are %s, %s", name, source.Choices(helpdesk.Kinds), HTTPChannel)
			continue
		}
		c.check(at)
		if name == HTTPChannel {
			refuseHelpdeskKeys(at)
		} else {
			c.checkHelpdesk(at)
		}
		c.TicketsPerMinute = cmp.Or(c.TicketsPerMinute, limit.TicketsPerMinute)
		channels[name] = c
	}
	return channels
}

func (c Channel) check(at source.Node) {
	checkURL(at.Key("url"), c.URL)
	if u, err := url.Parse(c.URL); err == nil && u.User != nil {
		at.Key("url").Errorf("secrets don't belong in configuration; remove the user and password from `url`")
	}
	if len(c.Secrets) == 0 {
		at.Key("secrets").Errorf("a channel takes only signed requests; add `secrets: [env:NAME]`")
	}
	for i, ref := range c.Secrets {
		at.Key("secrets").Index(i).Check(ref.Check())
	}
	if rate := at.Key("tickets_per_minute"); rate.Present() && c.TicketsPerMinute < 1 {
		rate.Errorf("`tickets_per_minute` is 1 or more")
	}
}

func (c Channel) checkHelpdesk(at source.Node) {
	if c.Account == 0 {
		at.Key("account").Errorf("add `account`, the number in the address of the helpdesk's pages")
	}
	if c.Token == "" {
		at.Key("token").Errorf("add `token: env:NAME`, for the bot's access token")
	} else {
		at.Key("token").Check(c.Token.Check())
	}
	for i, ref := range c.IdentitySecrets {
		at.Key("identity_secrets").Index(i).Check(ref.Check())
	}
}

func refuseHelpdeskKeys(at source.Node) {
	for _, key := range []string{"account", "token", "identity_secrets", "teams"} {
		if at.Key(key).Present() {
			at.Key(key).Errorf("only a helpdesk has `%s`; remove it", key)
		}
	}
}
