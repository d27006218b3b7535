// Package busserver runs nats-server inside the process of `interlock up`.
package busserver

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/interlock/interlock/internal/ops/busaccess"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// A Server is nats-server in this process.
type Server struct {
	server  *server.Server
	urlFile string
	config  atomic.Pointer[settings.Settings]
}

// Start starts nats-server in this process. The caller must be the folder's only one to do so.
func Start(c *settings.Settings, log *slog.Logger) (*Server, error) {
	options, err := serverOptions(c)
	if err != nil {
		return nil, err
	}
	nats, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("starting the bus: %w", err)
	}
	s := &Server{server: nats, urlFile: c.Path(bus.URLFile)}
	s.config.Store(c)
	log = log.With("service", "bus")
	logger := serverLog{log, make(chan string, 1), sync.OnceFunc(func() { go s.refuseAll(log) })} // the server logs with its locks held
	nats.SetLogger(logger, false, false)
	nats.Start()
	for !nats.ReadyForConnections(100 * time.Millisecond) {
		select {
		case cause := <-logger.fatal:
			s.Stop()
			return nil, fmt.Errorf("starting the bus: %s; if the port is taken, set another with --listen or bus.listen", cause)
		default:
		}
	}
	if err := os.WriteFile(c.Path(bus.URLFile), []byte(nats.ClientURL()+"\n"), 0o644); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop returns once all that the bus holds is on disk.
func (s *Server) Stop() {
	_ = os.Remove(s.urlFile) // a stale file only costs a refused connection
	s.server.Shutdown()
	s.server.WaitForShutdown()
}

// Reload takes in new tenants, users, passwords and certificates, and keeps the other clients connected.
func (s *Server) Reload(c *settings.Settings) error {
	options, err := serverOptions(c)
	if err != nil {
		return err
	}
	s.config.Store(c)
	return s.server.ReloadOptions(options)
}

func serverOptions(c *settings.Settings) (*server.Options, error) {
	if _, err := busaccess.CreatePasswords(c); err != nil {
		return nil, err
	}
	text, err := busaccess.ServerConfig(c)
	if err != nil {
		return nil, err
	}
	options := &server.Options{}
	if err := options.ProcessConfigString(text); err != nil {
		return nil, fmt.Errorf("configuring the bus: %w", err)
	}
	host, port, err := net.SplitHostPort(c.Bus.Listen)
	if options.Host = host; err == nil {
		options.Port, err = strconv.Atoi(port)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not a host and port, such as 127.0.0.1:4222", c.Bus.Listen)
	}
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if options.TLSConfig, err = serverTLS(c); err != nil {
		return nil, err
	}
	options.JetStream, options.StoreDir, options.SyncAlways = true, c.Path(storeDir), c.Bus.Sync == "always"
	options.NoSigs, options.DisableJetStreamBanner = true, true
	return options, nil
}

// serverLog passes on the server's errors. Its warnings are about plain passwords, which are random here.
type serverLog struct {
	log   *slog.Logger
	fatal chan string
	full  func()
}

func (l serverLog) Errorf(format string, v ...any) {
	if l.log.Error(fmt.Sprintf(format, v...)); slices.ContainsFunc(v, outOfSpace) {
		l.full()
	}
}

func (l serverLog) Warnf(format string, v ...any) { l.log.Debug(fmt.Sprintf(format, v...)) }
func (serverLog) Noticef(string, ...any)          {}
func (serverLog) Debugf(string, ...any)           {}
func (serverLog) Tracef(string, ...any)           {}

func (l serverLog) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	select {
	case l.fatal <- fmt.Sprintf(format, v...):
	default:
	}
}

const storeDir = "data/bus"

// Exists reports whether a folder has a bus that may hold something: one that runs elsewhere, or an embedded one that has run.
func Exists(c *settings.Settings) bool {
	_, err := os.Stat(c.Path(storeDir))
	return c.Bus.URL != "" || !errors.Is(err, os.ErrNotExist)
}
