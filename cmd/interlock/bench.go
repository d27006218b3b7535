package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/bench"
	"github.com/interlock/interlock/internal/tenant/compiler"
)

func (a *app) benchCommand() *cobra.Command {
	var sync string
	var tickets int
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure this machine, with a scratch copy of the example shop on the folder's disk",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if sync != "always" && sync != "interval" {
				return errors.New("--sync is always or interval")
			} else if tickets < 1 || tickets > limit.BenchTickets {
				return fmt.Errorf("--tickets runs from 1 to %d", limit.BenchTickets)
			}
			dir, err := os.MkdirTemp(a.dir, ".bench-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			seeded, err := examples.All["shop"].Seed(cmd.Context(), "")
			if err == nil {
				err = writeExample(dir, examples.Shop(), seeded)
			}
			if err != nil {
				return err
			}
			c, err := compiler.Load(dir)
			if err != nil {
				return err
			}
			logs, err := os.Create(c.Path("data/bench.log"))
			if err != nil {
				return err
			}
			defer logs.Close()
			c.Bus.Listen, c.Bus.Sync = "127.0.0.1:0", sync
			r, err := bench.Run(cmd.Context(), c.Settings, tickets, logs)
			if err != nil {
				return err
			}
			return a.print(r, "%.0f tickets a second with sync %s, which is %.2f of the empty relay's %.0f.%s",
				r.TicketsPerSecond, sync, r.TicketsPerSecond/r.RelayPerSecond, r.RelayPerSecond,
				field("latency", fmt.Sprintf("p50 %.1f ms, p99 %.1f ms, one ticket at a time", r.P50, r.P99))+
					field("halt", fmt.Sprintf("p99 %.1f ms, under full load", r.HaltP99))+field("memory", fmt.Sprintf("%.0f MB in all processes", r.RSS)))
		},
	}
	cmd.Flags().StringVar(&sync, "sync", "always", "when the bus fsyncs: always or interval")
	cmd.Flags().IntVar(&tickets, "tickets", 5000, "how many tickets to send at once")
	return cmd
}
