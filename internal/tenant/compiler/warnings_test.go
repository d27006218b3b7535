package compiler_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func TestStripeWithoutItsSettingsIsWarnedOf(t *testing.T) {
	const version, decimals = ", headers: { stripe-version: 2025-03-31.basil }", ", currency_decimals: { ISK: 2 }"
	for api, want := range map[string]struct{ version, decimals bool }{
		"https://API.stripe.com:443/v1":               {true, true},
		"https://api.stripe.com" + version:            {false, true},
		"https://api.stripe.com" + decimals:           {true, false},
		"https://api.stripe.com" + version + decimals: {},
		"https://example.com/api.stripe.com":          {},
	} {
		acme := load(t, foldertest.Files{tenant: shopFile(tenant) + "\napis:\n  pay: { dedicated: true, url: " + api + " }\n"})
		got := strings.Join(compiler.Warnings(&settings.Settings{}, acme), "\n")
		if strings.Contains(got, "Stripe-Version") != want.version || strings.Contains(got, "currency_decimals") != want.decimals {
			t.Errorf("%s: got %q, want warnings of %+v", api, got, want)
		}
	}
}
