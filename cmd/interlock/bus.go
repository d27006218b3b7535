package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/busaccess"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) busCommand() *cobra.Command {
	config := &cobra.Command{
		Use:   "config",
		Short: "Print the accounts, with their passwords, for nats-server's configuration file",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.printBusConfig() },
	}
	declare := &cobra.Command{
		Use:   "declare",
		Short: "Create the streams and consumers that are missing; this needs the ops login",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.declareStreams(cmd.Context()) },
	}
	return group("bus", "Work with a NATS server of your own", config, declare)
}

func (a *app) printBusConfig() error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	text, err := busaccess.ServerConfig(config)
	if err != nil {
		return err
	}
	return a.print(object{"config": text}, "%s", strings.TrimSpace(text))
}

func (a *app) declareStreams(ctx context.Context) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	if err := bus.Declare(ctx, config.BusOptions()); err != nil {
		return err
	}
	return a.print(object{"declared": true}, "The bus has every stream and consumer.")
}
