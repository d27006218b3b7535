package compiler_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const webhookChannel = "channels:\n  http:\n    url: https://example.com/events\n    secrets: [env:KEY]\n"

func TestChannelProblemsNameFileLineAndFix(t *testing.T) {
	edited := func(from, to string) string { return strings.Replace(webhookChannel, from, to, 1) }
	for name, c := range map[string]struct{ file, text, line, fix string }{
		"address":                  {settings.File, "format: 1\nchannels:\n  listen: everywhere", "3", "127.0.0.1:8420, or off"},
		"unknown channel":          {tenant, edited("http:", "zendesk:"), "2", "there are chatwoot, http"},
		"password in a URL":        {tenant, edited("//", "//me:hunter2@"), "3", "remove the user and password"},
		"pasted secret":            {tenant, edited("env:KEY", "hunter2"), "4", "env:NAME"},
		"no secret":                {tenant, edited("env:KEY", ""), "4", "add `secrets"},
		"no rate":                  {tenant, webhookChannel + "    tickets_per_minute: 0", "5", "1 or more"},
		"a helpdesk's key":         {tenant, webhookChannel + "    account: 1", "5", "remove it"},
		"a pasted identity secret": {tenant, edited("http:", "chatwoot:") + "    account: 1\n    token: env:TOKEN\n    identity_secrets: [hunter2]", "7", "env:NAME"},
		"identity over HTTP":       {tenant, webhookChannel + "    identity_secrets: [env:KEY]", "5", "remove it"},
		"no token":                 {tenant, edited("http:", "chatwoot:") + "    account: 1", "2", "add `token"},
		"no account":               {tenant, edited("http:", "chatwoot:") + "    token: env:TOKEN", "2", "add `account`"},
	} {
		_, err := compiler.LoadBasics(folder(t, foldertest.Files{c.file: c.text}))
		if err == nil || !strings.HasPrefix(err.Error(), c.file+":"+c.line+":") || !strings.Contains(err.Error(), c.fix) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s:%s and %q", name, err, c.file, c.line, c.fix)
		}
	}
}

func TestAChannelVoidsNoApproval(t *testing.T) {
	with := load(t, foldertest.Files{tenant: shopFile(tenant) + webhookChannel})
	if without := load(t, foldertest.Files{}); with.Digest != without.Digest || len(with.Channels) != 1 {
		t.Errorf("the channels %v change the digest from %s to %s", with.Channels, without.Digest, with.Digest)
	}
}

func TestAHelpdeskWithoutIdentitySecretsIsWarnedOf(t *testing.T) {
	chatwoot := strings.Replace(webhookChannel, "http:", "chatwoot:", 1) + "    account: 1\n    token: env:TOKEN\n"
	for name, c := range map[string]struct {
		channels string
		format   int
		warning  string
	}{
		"format 1":             {chatwoot, 1, "channels.chatwoot trusts hmac_verified"},
		"format 2":             {chatwoot, 2, "channels.chatwoot verifies nobody"},
		"format 1 with tokens": {chatwoot + "    identity_secrets: [env:KEY]\n", 1, ""},
		"format 2 with tokens": {chatwoot + "    identity_secrets: [env:KEY]\n", 2, ""},
		"HTTP":                 {webhookChannel, 2, ""},
	} {
		got := strings.Join(load(t, foldertest.Files{tenant: shopFile(tenant) + c.channels}).ChannelWarnings(c.format), "\n")
		if (got == "") != (c.warning == "") || !strings.Contains(got, c.warning) {
			t.Errorf("%s: got %q, want %q", name, got, c.warning)
		}
	}
}
