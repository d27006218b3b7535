package main

import (
	"cmp"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/interlock/interlock/internal/ops/fleet"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/login"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) upCommand() *cobra.Command {
	var listen, consoleListen string
	var open bool
	var metricsPort uint16
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start the bus and each service as a child process, and restart any that dies",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := compiler.Load(a.dir)
			if err != nil {
				return err
			}
			if c.Bus.Listen = cmp.Or(listen, c.Bus.Listen); strings.HasSuffix(listen, ":0") {
				c.Console.Listen = settings.AnyPort // whoever asks for any port wants no collision
			}
			c.Console.Listen = cmp.Or(consoleListen, c.Console.Listen)
			c.MetricsPort = int(metricsPort)
			if _, err := a.user(c.Settings); open && err != nil {
				return err
			}
			hangups := make(chan os.Signal, 1)
			if !term.IsTerminal(int(os.Stderr.Fd())) { // on a terminal, it means that the window was closed
				signal.Notify(hangups, syscall.SIGHUP)
			}
			f, err := fleet.Start(cmd.Context(), c.Settings, seal.Services, os.Stderr)
			if err != nil {
				return err
			}
			defer f.Stop()
			if err = a.printReady(c.Settings); err == nil && open {
				err = a.signIn(c.Settings, true)
			}
			if err != nil {
				return err
			}
			return f.Serve(cmd.Context(), hangups)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the embedded bus's `HOST:PORT`, in place of bus.listen; port 0 takes any, for the console too")
	cmd.Flags().StringVar(&consoleListen, "console", "", "the console's `HOST:PORT`, in place of console.listen")
	cmd.Flags().Uint16Var(&metricsPort, "metrics-port", 0, "serve health and metrics on loopback from this `PORT` up, one each for "+strings.Join(seal.Services, ", "))
	cmd.Flags().BoolVar(&open, "open", false, "print a link that signs you in to the console, and open it in a browser")
	return a.underUser(cmd)
}

func (a *app) printReady(c *settings.Settings) error {
	address, err := bus.Address(c.BusOptions())
	if err != nil {
		return err
	}
	console, err := login.Address(c.Dir, c.Console.URL)
	if err != nil {
		return err
	}
	return a.print(object{"ready": true, "bus": address, "console": console},
		"Interlock is ready, with the bus at %s and the console at %s. Ctrl-C stops it.", address, console)
}

func (a *app) reloadCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Have a running up take in changes to the folder, without losing or escalating a ticket",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := settings.Load(a.dir)
			if err == nil {
				err = fleet.RequestReload(cmd.Context(), c)
			}
			if err != nil {
				return err
			}
			return a.print(object{"reloaded": true}, "Reloaded.")
		},
	}
}
