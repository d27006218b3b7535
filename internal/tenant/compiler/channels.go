package compiler

import (
	"cmp"
	"net/url"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func checkChannels(at yamlfile.Node, channels map[string]compiled.Channel) map[string]compiled.Channel {
	for name, c := range channels {
		at := at.Key(name)
		if name != compiled.HTTPChannel && helpdesk.Kinds[name] == nil {
			at.Errorf("unknown channel %q; there are %s, %s", name, yamlfile.Choices(helpdesk.Kinds), compiled.HTTPChannel)
			continue
		}
		checkChannel(at, c)
		if name == compiled.HTTPChannel {
			refuseHelpdeskKeys(at)
		} else {
			checkHelpdesk(at, c)
		}
		c.TicketsPerMinute = cmp.Or(c.TicketsPerMinute, limit.TicketsPerMinute)
		channels[name] = c
	}
	return channels
}

func checkChannel(at yamlfile.Node, c compiled.Channel) {
	settings.CheckURL(at.Key("url"), c.URL)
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

func checkHelpdesk(at yamlfile.Node, c compiled.Channel) {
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

func refuseHelpdeskKeys(at yamlfile.Node) {
	for _, key := range []string{"account", "token", "identity_secrets", "teams"} {
		if at.Key(key).Present() {
			at.Key(key).Errorf("only a helpdesk has `%s`; remove it", key)
		}
	}
}
