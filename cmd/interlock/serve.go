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

var services = map[string]hosting.Service{
	seal.Ingest:    ingest.Run,
	seal.Extractor: extractor.Run,
	seal.Risk:      risk.Run,
	seal.Sandbox:   sandbox.Run,
	seal.Executor:  executor.Run,
	seal.Audit:     audit.Run,
	seal.Planner:   planner.Run,
	seal.Console:   console.Run,
}

func (a *app) serveCommand() *cobra.Command {
	var address, channels, consoleAddress string
	var supervised bool
	var workers int
	names := strings.Join(seal.Services, ", ")
	cmd := &cobra.Command{
		Use:       "serve SERVICE",
		Short:     "Run one instance of a service: " + names,
		Args:      cobra.ExactArgs(1),
		ValidArgs: seal.Services,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := args[0]
			if services[name] == nil {
				return fmt.Errorf("there is no service %q; choose one of %s", name, names)
			}
			if workers < 1 || workers > limit.MostWorkers {
				return fmt.Errorf("--workers runs from 1 to %d", limit.MostWorkers)
			}
			load := compiler.Load
			switch name { // these run no skill, so a broken one needn't stop them
			case seal.Ingest:
				load = compiler.LoadBasics
			case seal.Audit:
				load = compiler.LoadNames
			}
			c, err := load(a.dir)
			if err != nil {
				return err
			}
			c.Channels.Listen = cmp.Or(channels, c.Channels.Listen)
			c.Console.Listen = cmp.Or(consoleAddress, c.Console.Listen)
			ctx := cmd.Context()
			if supervised {
				ctx = untilInputCloses(ctx)
			}
			slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
			if !supervised && bus.MayLogIn(c.BusOptions(), seal.Ops) {
				if err := bus.Declare(ctx, c.BusOptions()); err != nil {
					return err
				}
			}
			err = hosting.Run(ctx, c, name, address, workers, services[name])
			if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
				return fmt.Errorf("%w; have ops run `interlock bus declare`", err)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&address, "http", "127.0.0.1:0", "the `HOST:PORT` for /healthz, /readyz and /metrics")
	cmd.Flags().StringVar(&channels, "channels", "", "ingest's `HOST:PORT` for channels, in place of channels.listen; or off")
	cmd.Flags().StringVar(&consoleAddress, "console", "", "the console's `HOST:PORT`, in place of console.listen; port 0 takes any")
	cmd.Flags().IntVar(&workers, "workers", limit.Workers, "how many messages to handle at once, for each tenant and queue")
	cmd.Flags().BoolVar(&supervised, "supervised", false, "stop when standard input closes, and leave Ctrl-C to the parent")
	return cmd
}

func untilInputCloses(ctx context.Context) context.Context {
	signal.Ignore(os.Interrupt)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin) // an error is as good as the end
	}()
	return ctx
}
