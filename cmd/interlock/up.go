package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/fleet"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
)

type upFlags struct {
	busAddress     string
	consoleAddress string
	metricsPort    uint16
	open           bool
}

func (a *app) upCommand() *cobra.Command {
	var opts upFlags
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start the bus and each service as a child process, and restart any that dies",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.up(cmd.Context(), opts) },
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.busAddress, "listen", "",
		"the embedded bus's `HOST:PORT`, in place of bus.listen; port 0 takes any, for the console too")
	flags.StringVar(&opts.consoleAddress, "console", "", "the console's `HOST:PORT`, in place of console.listen")
	flags.Uint16Var(&opts.metricsPort, "metrics-port", 0,
		"serve health and metrics on loopback from this `PORT` up, one each for "+strings.Join(seal.Services, ", "))
	flags.BoolVar(&opts.open, "open", false, "print a link that signs you in to the console, and open it in a browser")
	a.addUserFlag(cmd)
	return cmd
}

func (a *app) up(ctx context.Context, opts upFlags) error {
	folder, err := compiler.Load(a.dir)
	if err != nil {
		return err
	}
	config := folder.Settings
	opts.override(config)
	if opts.open {
		// The sign-in link needs a user, so check that before anything starts.
		if _, err := a.currentUser(config); err != nil {
			return err
		}
	}
	// SIGHUP asks for a reload, except on a terminal, where it means that the window was closed.
	reloadSignals := make(chan os.Signal, 1)
	if !isTerminal(os.Stderr) {
		signal.Notify(reloadSignals, syscall.SIGHUP)
	}

	running, err := fleet.Start(ctx, config, seal.Services, os.Stderr)
	if err != nil {
		return err
	}
	defer running.Stop()
	if err := a.printReady(config); err != nil {
		return err
	}
	if opts.open {
		if err := a.printSignInLink(config, true); err != nil {
			return err
		}
	}
	return running.Serve(ctx, reloadSignals)
}

// override replaces the addresses in the settings with those that the flags give.
func (f upFlags) override(config *settings.Settings) {
	config.Bus.Listen = cmp.Or(f.busAddress, config.Bus.Listen)
	if strings.HasSuffix(f.busAddress, ":0") {
		// Whoever asks for any free port wants no collision with another Interlock, on the console's port either.
		config.Console.Listen = settings.AnyPort
	}
	config.Console.Listen = cmp.Or(f.consoleAddress, config.Console.Listen)
	config.MetricsPort = int(f.metricsPort)
}

func (a *app) printReady(config *settings.Settings) error {
	busAddress, err := bus.Address(config.BusOptions())
	if err != nil {
		return err
	}
	consoleAddress, err := login.Address(config.Dir, config.Console.URL)
	if err != nil {
		return err
	}
	return a.print(object{"ready": true, "bus": busAddress, "console": consoleAddress},
		"Interlock is ready, with the bus at %s and the console at %s. Ctrl-C stops it.", busAddress, consoleAddress)
}
