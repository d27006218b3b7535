package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/busaccess"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) busCommand() *cobra.Command {
	return group("bus", "Work with a NATS server of your own", &cobra.Command{
		Use:   "config",
		Short: "Print the accounts, with their passwords, for nats-server's configuration file",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			text, err := busaccess.ServerConfig(c)
			if err != nil {
				return err
			}
			return a.print(object{"config": text}, "%s", strings.TrimSpace(text))
		},
	}, &cobra.Command{
		Use:   "declare",
		Short: "Create the streams and consumers that are missing, which only ops may",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := settings.Load(a.dir)
			if err == nil {
				err = bus.Declare(cmd.Context(), c.BusOptions())
			}
			if err != nil {
				return err
			}
			return a.print(object{"declared": true}, "The bus has every stream and consumer.")
		},
	})
}
