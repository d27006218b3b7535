// Package fleet runs an operator's folder on one machine: the embedded bus in this process,
// and each service as a child process.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrRunning means that another process is running the folder.
var ErrRunning = errors.New("another process is running this folder; see `interlock status`")

// startTimeout allows for recovering a large store on a busy machine.
const startTimeout = 2 * time.Minute

// A Fleet is a running folder.
type Fleet struct {
	config   *settings.Settings
	services []string
	logs     io.Writer
	log      *slog.Logger

	lock *flock.Flock
	// bus is nil if it runs elsewhere.
	bus *busserver.Server
	ops *bus.Client
	// running holds, for each service, what stops it and waits for it.
	running map[string]func()
}

// Start returns once the named services are ready. It restarts any that dies, until Stop.
func Start(ctx context.Context, c *settings.Settings, services []string, logs io.Writer) (_ *Fleet, err error) {
	f := &Fleet{config: c, services: services, logs: logs, log: slog.New(slog.NewJSONHandler(logs, nil)), running: map[string]func(){}}
	if f.lock, err = lockFile(c, "up.lock"); err != nil {
		return nil, err
	}
	if locked, err := f.lock.TryLock(); !locked {
		return nil, cmp.Or(err, ErrRunning)
	}
	if c.Bus.URL == "" {
		f.bus, err = busserver.Start(c, f.log)
	}
	if err == nil {
		f.ops, err = bus.Join(c.BusOptions(), seal.Ops)
	}
	if err == nil {
		err = f.startAll(ctx)
	}
	if err != nil {
		f.Stop()
		return nil, err
	}
	return f, nil
}

func (f *Fleet) startAll(ctx context.Context) error {
	declaring := f.ops.DeclareCore(ctx, f.config.BusOptions())
	ctx, failed := context.WithCancelCause(ctx)
	defer failed(nil)
	for _, name := range f.services {
		if f.running[name] != nil {
			continue
		}
		running, stop := context.WithCancel(context.Background())
		var done sync.WaitGroup
		c := child{name, f.config, f.logs, f.log}
		done.Go(func() { c.keepRunning(running, failed) })
		f.running[name] = func() { stop(); done.Wait() }
	}
	if declaring != nil {
		return declaring
	}
	return awaitReady(ctx, f.ops.Conn, f.services)
}

func (f *Fleet) stopServices(names ...string) {
	var all sync.WaitGroup
	for _, name := range names {
		if stop := f.running[name]; stop != nil {
			all.Go(stop)
			delete(f.running, name)
		}
	}
	all.Wait()
}

// stopAll stops audit last, once it has what the others said.
func (f *Fleet) stopAll() {
	f.stopServices(slices.DeleteFunc(slices.Clone(f.services), func(name string) bool { return name == seal.Audit })...)
	if f.running[seal.Audit] != nil {
		ctx, cancel := context.WithTimeout(context.Background(), limit.Grace)
		defer cancel()
		_ = f.ops.Await(ctx) // what is left waits on the bus for the next start
		f.stopServices(seal.Audit)
	}
}

// Stop stops the services and the bus. Tickets on their way go on at the next start.
func (f *Fleet) Stop() {
	f.stopAll()
	if f.ops != nil {
		f.ops.Close()
	}
	if f.bus != nil {
		f.bus.Stop()
	}
	_ = f.lock.Close() // the process's end would release it too
}

func lockFile(c *settings.Settings, name string) (*flock.Flock, error) {
	return flock.New(c.Path("data/" + name)), os.MkdirAll(c.Path("data"), 0o700)
}

func awaitReady(ctx context.Context, conn bus.Conn, services []string) error {
	deadline, written := time.Now().Add(startTimeout), recordsWritten(ctx, conn)
	for {
		absent, err := missing(ctx, conn, services, 50*time.Millisecond)
		if len(absent) == 0 || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			// Ingest may be signing its records, which takes as long as there are many.
			before := written
			deadline, written = time.Now().Add(startTimeout), recordsWritten(ctx, conn)
			if written <= before || !slices.Contains(absent, seal.Ingest) {
				return fmt.Errorf("waiting for %v: %w", absent, context.DeadlineExceeded)
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %v: %w", absent, context.Cause(ctx))
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// recordsWritten is 0 if the bus can't say.
func recordsWritten(ctx context.Context, conn bus.Conn) uint64 {
	stream, err := conn.Stream(ctx, bus.TicketRecords.Stream())
	if err != nil {
		return 0
	}
	return stream.CachedInfo().State.LastSeq
}

func missing(ctx context.Context, conn bus.Conn, services []string, patience time.Duration) ([]string, error) {
	running, err := service.Census(ctx, conn, patience, func(running []*pb.Instance) bool { return len(service.Missing(services, running)) == 0 })
	return service.Missing(services, running), err
}
