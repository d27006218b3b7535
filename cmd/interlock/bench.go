package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/bench"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) benchCommand() *cobra.Command {
	var syncMode string
	var tickets int
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure this machine, with a temporary copy of the example shop on the folder's disk",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.bench(cmd.Context(), syncMode, tickets) },
	}
	cmd.Flags().StringVar(&syncMode, "sync", "always", "when the bus fsyncs: always or interval")
	cmd.Flags().IntVar(&tickets, "tickets", 5000, "how many tickets to send at once")
	return cmd
}

func (a *app) bench(ctx context.Context, syncMode string, tickets int) error {
	if syncMode != "always" && syncMode != "interval" {
		return errors.New("--sync is always or interval")
	}
	if tickets < 1 || tickets > limit.BenchTickets {
		return fmt.Errorf("--tickets runs from 1 to %d", limit.BenchTickets)
	}
	dir, err := os.MkdirTemp(a.dir, ".bench-")
	if err != nil {
		return fmt.Errorf("creating a temporary folder: %w", err)
	}
	defer os.RemoveAll(dir)
	config, err := writeBenchShop(ctx, dir)
	if err != nil {
		return err
	}
	config.Bus.Listen = settings.AnyPort
	config.Bus.Sync = syncMode
	logs, err := os.Create(config.Path("data/bench.log"))
	if err != nil {
		return fmt.Errorf("creating the services' log: %w", err)
	}
	defer logs.Close()

	result, err := bench.Run(ctx, config, tickets, logs)
	if err != nil {
		return err
	}
	return a.print(result, "%s", describeBench(result))
}

// writeBenchShop writes the example shop to dir, and returns its settings.
func writeBenchShop(ctx context.Context, dir string) (*settings.Settings, error) {
	shop := examples.All["shop"]
	seeded, err := shop.Seed(ctx, "")
	if err != nil {
		return nil, err
	}
	if err := writeExample(dir, shop.Files(), seeded); err != nil {
		return nil, err
	}
	folder, err := compiler.Load(dir)
	if err != nil {
		return nil, err
	}
	return folder.Settings, nil
}

func describeBench(result bench.Result) string {
	throughput := fmt.Sprintf("%.0f tickets a second with sync %s, which is %.2f of the empty relay's %.0f.",
		result.TicketsPerSecond, result.Sync, result.TicketsPerSecond/result.RelayPerSecond, result.RelayPerSecond)
	return throughput +
		field("latency", fmt.Sprintf("p50 %.1f ms, p99 %.1f ms, one ticket at a time", result.P50, result.P99)) +
		field("halt", fmt.Sprintf("p99 %.1f ms, under full load", result.HaltP99)) +
		field("memory", fmt.Sprintf("%.0f MB in all processes", result.RSS))
}
