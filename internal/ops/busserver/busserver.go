// Package busserver runs the embedded bus: nats-server inside this process, with its streams in the folder's data/bus.
// A folder uses it unless bus.url names an external server.
package busserver

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const storeDir = "data/bus"

// A Server is nats-server in this process.
type Server struct {
	server *server.Server
	// urlFile tells the folder's other processes where the server listens.
	urlFile string
	config  atomic.Pointer[settings.Settings]
}

// Exists reports whether a folder has a bus that may hold data: an external one, or an embedded one that has run before.
func Exists(config *settings.Settings) bool {
	if config.Bus.URL != "" {
		return true
	}
	_, err := os.Stat(config.Path(storeDir))
	return !errors.Is(err, os.ErrNotExist)
}

// Start returns once the server accepts connections. The caller must make sure that no other process runs this folder's bus.
func Start(config *settings.Settings, log *slog.Logger) (*Server, error) {
	options, err := serverOptions(config)
	if err != nil {
		return nil, err
	}
	natsServer, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("starting the bus: %w", err)
	}
	s := &Server{server: natsServer, urlFile: config.Path(bus.URLFile)}
	s.config.Store(config)
	if err := s.start(log.With("service", "bus")); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(log *slog.Logger) error {
	logger := serverLog{
		log:   log,
		fatal: make(chan string, 1),
		// nats-server holds its locks while it logs, so calling back into it needs another goroutine.
		onDiskFull: sync.OnceFunc(func() { go s.stopStoring(log) }),
	}
	s.server.SetLogger(logger, false, false)
	s.server.Start()
	for !s.server.ReadyForConnections(100 * time.Millisecond) {
		select {
		case cause := <-logger.fatal:
			return fmt.Errorf("starting the bus: %s; if the port is taken, set another with --listen or bus.listen", cause)
		default:
		}
	}
	if err := os.WriteFile(s.urlFile, []byte(s.server.ClientURL()+"\n"), 0o644); err != nil {
		return fmt.Errorf("saving the bus's address: %w", err)
	}
	return nil
}

// Stop returns once everything that the bus holds is on disk.
func (s *Server) Stop() {
	_ = os.Remove(s.urlFile) // a stale file only costs a refused connection
	s.server.Shutdown()
	s.server.WaitForShutdown()
}

// Reload applies new tenants, users, passwords and certificates. Clients whose login is unchanged stay connected.
func (s *Server) Reload(config *settings.Settings) error {
	options, err := serverOptions(config)
	if err != nil {
		return err
	}
	s.config.Store(config)
	if err := s.server.ReloadOptions(options); err != nil {
		return fmt.Errorf("reloading the bus: %w", err)
	}
	return nil
}
