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
// It gives the folder the named keys, and the ops key.
func Start(t *testing.T, config *settings.Settings, keys ...string) {
	t.Helper()
	must(t, os.MkdirAll(config.Path("data"), 0o700))
	config.Bus.Listen = settings.AnyPort
	config.Bus.Sync = "interval"
	sealtest.Keys(t, config.Dir, append(keys, seal.Ops)...)
	server, err := busserver.Start(config, slog.Default())
	must(t, err)
	t.Cleanup(server.Stop)
	must(t, bus.Declare(t.Context(), config.BusOptions()))
}

// Join logs in under one of the folder's keys, until the test ends.
func Join(t *testing.T, config *settings.Settings, key string) *bus.Client {
	t.Helper()
	client, err := bus.Join(config.BusOptions(), key)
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
