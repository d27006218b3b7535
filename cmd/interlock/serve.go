package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/services/audit"
	"github.com/interlock/interlock/services/console"
	"github.com/interlock/interlock/services/executor"
	"github.com/interlock/interlock/services/extractor"
	"github.com/interlock/interlock/services/ingest"
	"github.com/interlock/interlock/services/planner"
	"github.com/interlock/interlock/services/risk"
	"github.com/interlock/interlock/services/sandbox"
)

var serviceByName = map[string]hosting.Service{
	seal.Ingest:    ingest.Run,
	seal.Extractor: extractor.Run,
	seal.Risk:      risk.Run,
	seal.Sandbox:   sandbox.Run,
	seal.Executor:  executor.Run,
	seal.Audit:     audit.Run,
	seal.Planner:   planner.Run,
	seal.Console:   console.Run,
}

type serveFlags struct {
	httpAddress     string
	channelsAddress string
	consoleAddress  string
	workers         int
	supervised      bool
}

func (a *app) serveCommand() *cobra.Command {
	var opts serveFlags
	cmd := &cobra.Command{
		Use:       "serve SERVICE",
		Short:     "Run one instance of a service: " + strings.Join(seal.Services, ", "),
		Args:      cobra.ExactArgs(1),
		ValidArgs: seal.Services,
		RunE:      func(cmd *cobra.Command, args []string) error { return a.serve(cmd.Context(), args[0], opts) },
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.httpAddress, "http", "127.0.0.1:0", "the `HOST:PORT` for /healthz, /readyz and /metrics")
	flags.StringVar(&opts.channelsAddress, "channels", "", "ingest's `HOST:PORT` for channels, in place of channels.listen; or off")
	flags.StringVar(&opts.consoleAddress, "console", "", "the console's `HOST:PORT`, in place of console.listen; port 0 takes any")
	flags.IntVar(&opts.workers, "workers", limit.Workers, "how many messages to handle at once, for each tenant and queue")
	flags.BoolVar(&opts.supervised, "supervised", false, "stop when standard input closes, and leave Ctrl-C to the parent")
	return cmd
}

func (a *app) serve(ctx context.Context, name string, opts serveFlags) error {
	run := serviceByName[name]
	if run == nil {
		return fmt.Errorf("there is no service %q; choose one of %s", name, strings.Join(seal.Services, ", "))
	}
	if opts.workers < 1 || opts.workers > limit.MostWorkers {
		return fmt.Errorf("--workers runs from 1 to %d", limit.MostWorkers)
	}
	folder, err := loadForService(a.dir, name)
	if err != nil {
		return err
	}
	folder.Channels.Listen = cmp.Or(opts.channelsAddress, folder.Channels.Listen)
	folder.Console.Listen = cmp.Or(opts.consoleAddress, folder.Console.Listen)
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))

	if opts.supervised {
		// The parent has declared the streams. It also handles Ctrl-C, so that it can stop the services in order.
		signal.Ignore(os.Interrupt)
		ctx = untilStdinCloses(ctx)
	} else if bus.MayLogIn(folder.BusOptions(), seal.Ops) {
		if err := bus.Declare(ctx, folder.BusOptions()); err != nil {
			return err
		}
	}
	err = hosting.Run(ctx, folder, name, opts.httpAddress, opts.workers, run)
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
		return fmt.Errorf("%w; have ops run `interlock bus declare`", err)
	}
	return err
}

// loadForService compiles as much of the folder as a service needs. Ingest and audit run no skill,
// so a broken skill doesn't keep them from starting.
func loadForService(dir, name string) (*compiled.Folder, error) {
	switch name {
	case seal.Ingest:
		return compiler.LoadBasics(dir)
	case seal.Audit:
		return compiler.LoadNames(dir)
	default:
		return compiler.Load(dir)
	}
}

// untilStdinCloses returns a context that also ends when standard input does.
func untilStdinCloses(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin) // a read error counts as the end
	}()
	return ctx
}
