package config

import (
	"fmt"
	"strings"

	"github.com/interlock/interlock/internal/source"
)

// Warnings names what compiles in a tenant's configuration, and yet is unsafe.
func (c *Config) Warnings(t *Tenant) (warnings []string) {
	for name, s := range source.Sorted(t.Skills) {
		var tools []string
		for _, unasked := range s.Unasked {
			tools = append(tools, unasked.Name)
		}
		if len(tools) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %s can act unasked: it runs %s without a yes to a sentence that states the change. %s", s.At, name, strings.Join(tools, " and "), upgrade))
		}
	}
	if c.Planner != nil && c.Format == FirstFormat {
		warnings = append(warnings, "learned skills can act unasked, since format 1 needs no `confirm` in them. "+
			"Once "+File+" says `format: 2`, those that lack one are suspended, and you can propose them again.")
	}
	return append(warnings, t.ChannelWarnings(c.Format)...)
}

const upgrade = "To upgrade, add a `confirm` step that shows the write's arguments, or declare a harmless tool `unasked: true`, " +
	"and then set `format: 2` in " + File + "."
