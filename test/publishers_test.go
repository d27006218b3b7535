//go:build publishers

package test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

// TestPublishers needs what `make publishers` installs and builds.
func TestPublishers(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	const examples = "../examples/publishers/"
	for language, command := range map[string][]string{
		"python":     {examples + "python/.venv/bin/python", examples + "python/publish.py"},
		"typescript": {"node", examples + "typescript/dist/publish.js"},
	} {
		t.Run(language, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
			defer cancel()
			cmd := exec.CommandContext(ctx, command[0], command[1], "from-"+language, ana.Email, "Where is order 1001?")
			cmd.Stderr, cmd.Env = os.Stderr, append(os.Environ(),
				"NATS_URL="+strings.TrimSpace(shop.Read(t, "data/bus.url")), "NATS_USER=acme",
				"NATS_PASSWORD="+strings.TrimSpace(shop.Read(t, "secrets/bus/acme.password")))
			out, err := cmd.Output()
			harness.Check(t, err)
			if got := harness.Lines[harness.Outcome](t, string(out)); len(got) != 1 || got[0].Is(t, tracked).TicketID != "from-"+language {
				t.Errorf("it printed %s", out)
			}
		})
	}
}
