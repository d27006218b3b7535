// Package fleet runs an operator's folder on one machine.
//
// A fleet is the embedded bus, which runs in this process, and one child process for each service. `interlock up`
// keeps a fleet running (Start, Serve). Other commands use that one, or start a temporary fleet that has only the
// services that they need and stops when they are done (Ensure).
package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// ErrRunning means that another process is running the folder.
var ErrRunning = errors.New("another process is running this folder; see `interlock status`")

// A Fleet is the running bus and services of one folder.
type Fleet struct {
	config   *settings.Settings
	services []string
	// logs takes the output of the children, and of log.
	logs io.Writer
	log  *slog.Logger

	// lock keeps a second fleet from running the same folder.
	lock *flock.Flock
	// bus is nil if the folder uses an external NATS server.
	bus *busserver.Server
	ops *bus.Client
	// running holds, for each started service, a function that stops it and waits for it to exit.
	running map[string]func()
}

// Start returns once the named services are ready. The fleet restarts any that exits, until Stop.
func Start(ctx context.Context, config *settings.Settings, services []string, logs io.Writer) (*Fleet, error) {
	lock, err := newLock(config, "up.lock")
	if err != nil {
		return nil, err
	}
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the folder: %w", err)
	}
	if !locked {
		return nil, ErrRunning
	}
	f := &Fleet{
		config:   config,
		services: services,
		logs:     logs,
		log:      slog.New(slog.NewJSONHandler(logs, nil)),
		lock:     lock,
		running:  map[string]func(){},
	}
	if err := f.start(ctx); err != nil {
		f.Stop()
		return nil, err
	}
	return f, nil
}

// newLock returns a file lock in the folder's data directory, without taking it.
func newLock(config *settings.Settings, name string) (*flock.Flock, error) {
	if err := os.MkdirAll(config.Path("data"), 0o700); err != nil {
		return nil, fmt.Errorf("creating the data directory: %w", err)
	}
	return flock.New(config.Path("data/" + name)), nil
}

func (f *Fleet) start(ctx context.Context) (err error) {
	if f.config.Bus.URL == "" {
		if f.bus, err = busserver.Start(f.config, f.log); err != nil {
			return err
		}
	}
	if f.ops, err = bus.Join(f.config.BusOptions(), seal.Ops); err != nil {
		return err
	}
	return f.startAll(ctx)
}

// startAll declares the streams, starts each service that is not running, and waits until all are ready.
// It gives up as soon as one of those that it started exits.
func (f *Fleet) startAll(ctx context.Context) error {
	// Start the services even if declaring fails, so that a failed reload doesn't leave them all stopped.
	declareErr := f.ops.DeclareCore(ctx, f.config.BusOptions())
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	for _, name := range f.services {
		if f.running[name] == nil {
			process := child{service: name, config: f.config, output: f.logs, log: f.log}
			f.running[name] = process.start(giveUp)
		}
	}
	if declareErr != nil {
		return declareErr
	}
	return awaitReady(ctx, f.ops.Conn, f.services)
}

// Stop stops the services and the bus. Unfinished tickets continue at the next start.
func (f *Fleet) Stop() {
	f.stopAll()
	if f.ops != nil {
		f.ops.Close()
	}
	if f.bus != nil {
		f.bus.Stop()
	}
	_ = f.lock.Close() // the lock is also released when the process exits
}

// stopAll stops the audit service last, so that it can store the other services' final events.
func (f *Fleet) stopAll() {
	others := slices.DeleteFunc(slices.Clone(f.services), func(name string) bool { return name == seal.Audit })
	f.stopServices(others...)
	if f.running[seal.Audit] == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit.Grace)
	defer cancel()
	_ = f.ops.Await(ctx) // events that are left stay on the bus until the next start
	f.stopServices(seal.Audit)
}

// stopServices stops the named services in parallel, and waits for them to exit.
func (f *Fleet) stopServices(names ...string) {
	var stopping sync.WaitGroup
	for _, name := range names {
		if stop := f.running[name]; stop != nil {
			stopping.Go(stop)
			delete(f.running, name)
		}
	}
	stopping.Wait()
}
