package compiler

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// Warnings lists the parts of a tenant's configuration that compile but are unsafe.
func Warnings(c *settings.Settings, t *compiled.Tenant) (warnings []string) {
	for name, s := range yamlfile.Sorted(t.Skills) {
		var tools []string
		for _, unasked := range s.UnconfirmedWrites {
			tools = append(tools, unasked.Name)
		}
		if len(tools) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %s can act unasked: it runs %s without a yes to a sentence that states the change. %s",
				s.At, name, strings.Join(tools, " and "), upgrade))
		}
	}
	if c.Planner != nil && c.Format == settings.FirstFormat {
		warnings = append(warnings, "learned skills can act unasked, since format 1 needs no `confirm` in them. "+
			"Once "+settings.File+" says `format: 2`, those that lack one are suspended, and you can propose them again.")
	}
	return slices.Concat(warnings, t.ChannelWarnings(c.Format), stripeWarnings(t))
}

// stripeWarnings names the two settings without which Stripe's answers are misread.
func stripeWarnings(t *compiled.Tenant) (warnings []string) {
	for name, api := range yamlfile.Sorted(t.APIs) {
		address, err := url.Parse(api.URL)
		if err != nil || !strings.EqualFold(address.Hostname(), "api.stripe.com") {
			continue
		}
		warn := func(problem, line string) {
			warnings = append(warnings, fmt.Sprintf("%s/tenant.yaml: apis.%s %s. Add `%s`, and see HTTP in docs/tools.md.",
				t.Path(), name, problem, line))
		}
		headers := http.Header{}
		for header, value := range api.Headers {
			headers.Set(header, value)
		}
		if headers.Get("Stripe-Version") == "" {
			warn("pins no version, on which the meaning of a charge's fields depends", "headers: { Stripe-Version: 2025-03-31.basil }")
		}
		if len(api.Decimals) == 0 {
			warn("reads Stripe's amounts in ISK, UGX and MGA wrongly, by a factor of 100", "currency_decimals: { ISK: 2, UGX: 2, MGA: 0 }")
		}
	}
	return warnings
}

const upgrade = "To upgrade, add a `confirm` step that shows the write's arguments, or declare a harmless tool `unasked: true`, " +
	"and then set `format: 2` in " + settings.File + "."
