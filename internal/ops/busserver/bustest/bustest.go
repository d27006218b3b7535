// Package bustest gives a test a real bus of its own.
package bustest

import (
	"log/slog"
	"os"
	"testing"

	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// Start runs a folder's embedded bus on a free port, with its streams declared, until the test ends.
// It gives the folder the named keys, and that of ops.
func Start(t *testing.T, s *settings.Settings, keys ...string) {
	t.Helper()
	must(t, os.MkdirAll(s.Path("data"), 0o700))
	s.Bus.Listen, s.Bus.Sync = settings.AnyPort, "interval"
	sealtest.Keys(t, s.Dir, append(keys, seal.Ops)...)
	server, err := busserver.Start(s, slog.Default())
	must(t, err)
	t.Cleanup(server.Stop)
	must(t, bus.Declare(t.Context(), s.BusOptions()))
}

// Join logs in under one of the folder's keys, until the test ends.
func Join(t *testing.T, s *settings.Settings, key string) *bus.Client {
	t.Helper()
	client, err := bus.Join(s.BusOptions(), key)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
