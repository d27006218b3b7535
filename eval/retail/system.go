package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const (
	tenant = "retail"
	// timeout only ends a run that is stuck; nothing is measured against it.
	timeout = 2 * time.Minute
)

var withoutExtractor = slices.DeleteFunc(slices.Clone(seal.MainPath), func(name string) bool { return name == seal.Extractor })

// A system is one running retail folder, with connections as its ticket system, its extractor and its supervisor.
type system struct {
	config                *compiled.Folder
	db                    database
	ticketSystem          bus.Conn
	extractor, supervisor *bus.Client
	// given holds the action that each ticket asks for, by the ticket's id.
	given   sync.Map
	tickets int
	// stops undoes each step of the start, and is run backwards.
	stops []func()
}

func build(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "interlock")
	return binary, command(ctx, "go", "build", "-o", binary, "github.com/interlock/interlock/cmd/interlock")
}

func command(ctx context.Context, name string, args ...string) error {
	if output, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w: %s", filepath.Base(name), args[0], err, output)
	}
	return nil
}

// start writes the example to dir and runs the named services. If the extractor isn't one of them, this process stands in for it.
func start(ctx context.Context, binary, dir, dataFile string, services []string) (_ *system, err error) {
	sys := &system{}
	defer func() {
		if err != nil {
			sys.stop()
		}
	}()
	if err := command(ctx, binary, "init", dir, "--example", "retail", "--data", dataFile); err != nil {
		return nil, err
	}
	if sys.config, err = compiler.Load(dir); err != nil {
		return nil, fmt.Errorf("loading the example's folder: %w", err)
	}
	if sys.db, err = openDatabase(ctx, sys.config.Path("data/retail.db")); err != nil {
		return nil, err
	}
	sys.stops = append(sys.stops, func() { _ = sys.db.Close() })
	if err := sys.startBus(ctx); err != nil {
		return nil, err
	}
	if err := sys.serve(ctx, binary, services); err != nil {
		return nil, err
	}
	if !slices.Contains(services, seal.Extractor) {
		if err := sys.standInForExtractor(ctx); err != nil {
			return nil, err
		}
	}
	return sys, nil
}

func (s *system) startBus(ctx context.Context) error {
	s.config.Bus.Listen = "127.0.0.1:0"
	s.config.Bus.Sync = "interval"
	embedded, err := busserver.Start(s.config.Settings, slog.Default())
	if err != nil {
		return fmt.Errorf("starting the bus: %w", err)
	}
	s.stops = append(s.stops, embedded.Stop)
	if s.ticketSystem, err = bus.Connect(s.config.BusOptions(), tenant); err != nil {
		return fmt.Errorf("connecting as the ticket system: %w", err)
	}
	s.stops = append(s.stops, s.ticketSystem.Close)
	if s.extractor, err = bus.Join(s.config.BusOptions(), seal.Extractor); err != nil {
		return fmt.Errorf("connecting as the extractor: %w", err)
	}
	s.stops = append(s.stops, s.extractor.Close)
	if s.supervisor, err = bus.Join(s.config.BusOptions(), seal.User("admin")); err != nil {
		return fmt.Errorf("connecting as the supervisor: %w", err)
	}
	s.stops = append(s.stops, s.supervisor.Close)
	if err := bus.Declare(ctx, s.config.BusOptions()); err != nil {
		return fmt.Errorf("declaring the streams: %w", err)
	}
	return nil
}

// serve returns once the services are ready. Each stops when this process closes their input, or dies.
func (s *system) serve(ctx context.Context, binary string, services []string) error {
	logs, err := os.Create(s.config.Path("data/services.log"))
	if err != nil {
		return fmt.Errorf("creating the services' log: %w", err)
	}
	defer logs.Close()
	input, inputWriter, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("creating the services' input: %w", err)
	}
	defer input.Close()
	var children sync.WaitGroup
	s.stops = append(s.stops, func() {
		_ = inputWriter.Close()
		children.Wait()
	})
	for _, name := range services {
		child := exec.Command(binary, "-C", s.config.Dir, "serve", name, "--supervised")
		child.Stdin = input
		child.Stderr = logs
		if err := child.Start(); err != nil {
			return fmt.Errorf("starting the %s service: %w", name, err)
		}
		children.Go(func() { _ = child.Wait() }) // one that fails shows as a ticket without an outcome
	}
	ready := func(running []*pb.Instance) bool { return len(service.Missing(services, running)) == 0 }
	err = poll(ctx, func() (bool, error) {
		running, err := service.Census(ctx, s.supervisor.Conn, 100*time.Millisecond, ready)
		return ready(running), err
	})
	if err != nil {
		logged, _ := os.ReadFile(logs.Name())
		return fmt.Errorf("starting the services: %w\n%s", err, logged)
	}
	return nil
}

func (s *system) stop() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
}

// poll calls done until it reports true or fails, or until the timeout.
func poll(ctx context.Context, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		finished, err := done()
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if finished {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
}
