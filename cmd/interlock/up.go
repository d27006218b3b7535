package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/fleet"
	"github.com/interlock/interlock/internal/seal"
)

func (a *app) upCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start the bus and each service as a child process, and restart any that dies",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := config.Load(a.dir)
			if err != nil {
				return err
			}
			c.Bus.Listen = cmp.Or(listen, c.Bus.Listen)
			f, err := fleet.Start(cmd.Context(), c, seal.Services, os.Stderr)
			if err != nil {
				return err
			}
			defer f.Stop()
			address, err := bus.Address(c)
			if err == nil {
				err = a.print(object{"ready": true, "bus": address}, "Interlock is ready, on the bus at %s. Ctrl-C stops it.", address)
			}
			if err == nil {
				<-cmd.Context().Done()
			}
			return err
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the embedded bus's `HOST:PORT`, in place of bus.listen; port 0 takes any")
	return cmd
}
