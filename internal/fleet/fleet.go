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

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/seal"
	"github.com/interlock/interlock/internal/service"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrRunning means that another process is running the folder.
var ErrRunning = errors.New("another process is running this folder; see `interlock status`")

// startTimeout allows for recovering a large store on a busy machine.
const startTimeout = 2 * time.Minute

// A Fleet is a running folder.
type Fleet struct {
	// stops undoes each step of the start, and is run backwards.
	stops []func()
}

// Start returns once the named services are ready. It restarts any that dies, until Stop.
func Start(ctx context.Context, c *config.Config, services []string, logs io.Writer) (_ *Fleet, err error) {
	f := &Fleet{}
	defer func() {
		if err != nil {
			f.Stop()
		}
	}()
	lock, err := lockFile(c, "up.lock")
	if err != nil {
		return nil, err
	}
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, ErrRunning)
	}
	f.stops = append(f.stops, func() { _ = lock.Close() })

	log := slog.New(slog.NewJSONHandler(logs, nil))
	if c.Bus.URL == "" {
		stop, err := bus.Embed(c, log)
		if err != nil {
			return nil, err
		}
		f.stops = append(f.stops, stop)
	}
	conn, err := bus.Connect(c, bus.CoreUser)
	if err != nil {
		return nil, err
	}
	f.stops = append(f.stops, conn.Close)
	if err := conn.DeclareCore(ctx, c); err != nil {
		return nil, err
	}

	ctx, failed := context.WithCancelCause(ctx)
	defer failed(nil)
	spawn := func(names ...string) {
		var children sync.WaitGroup
		running, stop := context.WithCancel(context.Background())
		for _, name := range names {
			children.Go(func() { child{name, c, logs, log}.keepRunning(running, failed) })
		}
		f.stops = append(f.stops, func() { stop(); children.Wait() })
	}
	// Audit stops last, once it has what the others said.
	if slices.Contains(services, seal.Audit) {
		spawn(seal.Audit)
	}
	drainAt := len(f.stops)
	spawn(slices.DeleteFunc(slices.Clone(services), func(name string) bool { return name == seal.Audit })...)
	if err := awaitReady(ctx, conn, services); err != nil {
		return nil, err
	}
	if slices.Contains(services, seal.Audit) {
		f.stops = slices.Insert(f.stops, drainAt, func() {
			ctx, cancel := context.WithTimeout(context.Background(), limit.Grace)
			defer cancel()
			_ = conn.Await(ctx) // what is left waits on the bus for the next start
		})
	}
	return f, nil
}

// Stop stops the services and the bus. Tickets on their way go on at the next start.
func (f *Fleet) Stop() {
	for _, stop := range slices.Backward(f.stops) {
		stop()
	}
}

func lockFile(c *config.Config, name string) (*flock.Flock, error) {
	return flock.New(c.Path("data/" + name)), os.MkdirAll(c.Path("data"), 0o700)
}

func awaitReady(ctx context.Context, conn bus.Conn, services []string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		absent, err := missing(ctx, conn, services, 50*time.Millisecond)
		if len(absent) == 0 || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %v: %w", absent, context.Cause(ctx))
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func missing(ctx context.Context, conn bus.Conn, services []string, patience time.Duration) ([]string, error) {
	running, err := service.Census(ctx, conn, patience, func(running []*pb.Instance) bool { return len(service.Missing(services, running)) == 0 })
	return service.Missing(services, running), err
}
