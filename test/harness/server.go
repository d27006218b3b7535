package harness

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

// ExternalBus starts a nats-server with the accounts that `interlock bus config` prints, and points the folder at it.
func (s *Shop) ExternalBus(t testing.TB) *server.Server {
	t.Helper()
	options, err := server.ProcessConfigFile(s.Write(t, "nats.conf", s.Run(t, "bus", "config").Stdout))
	Check(t, err)
	options.Host, options.Port, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true
	options.JetStream, options.StoreDir = true, s.owner.TempDir()
	external, err := server.NewServer(options)
	Check(t, err)
	external.Start()
	s.owner.Cleanup(func() {
		external.Shutdown()
		external.WaitForShutdown()
	})
	if !external.ReadyForConnections(Patience) {
		t.Fatal("the external bus did not start")
	}
	s.Edit(t, "interlock.yaml", "\nbus:\n", "\nbus:\n  url: "+external.ClientURL()+"\n")
	s.useBus(external.ClientURL())
	return external
}
