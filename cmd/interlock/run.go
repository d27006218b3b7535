package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/submit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type runFlags struct {
	input   inputFlags
	tenant  string
	timeout time.Duration
}

func (a *app) runCommand() *cobra.Command {
	var opts runFlags
	cmd := &cobra.Command{
		Use:   "run FILE --tenant NAME",
		Short: "Send a file of tickets and print each one's latest outcome, in input order",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), args[0], opts) },
	}
	opts.input.addTo(cmd, "")
	cmd.Flags().StringVar(&opts.tenant, "tenant", "", "the tenant that the tickets belong to; needed if there are several")
	cmd.Flags().DurationVar(&opts.timeout, "timeout", 5*time.Minute, "how long to wait for the next outcome")
	return cmd
}

func (a *app) run(ctx context.Context, file string, opts runFlags) error {
	folder, tenant, err := loadTenant(a.dir, opts.tenant)
	if err != nil {
		return err
	}
	rows, err := opts.input.read(file)
	if err != nil || len(rows) == 0 {
		return err
	}
	config := folder.Settings
	return withClient(ctx, config, seal.Ops, ticketServices(config), func(ops *bus.Client) error {
		if state, err := halt.Read(ctx, ops, tenant.Name); err == nil && state.Halted {
			notify("Interlock is halted. Tickets wait on the bus until `interlock resume`.")
		}
		sendErr := a.sendRows(ctx, config, tenant.Name, rows, opts.timeout)
		return cmp.Or(sendErr, awaitAuditLog(ctx, ops))
	})
}

// sendRows publishes the rows with the tenant's own login, as its ticket system would, and prints their outcomes.
func (a *app) sendRows(ctx context.Context, config *settings.Settings, tenant string, rows []ticketfile.Row, timeout time.Duration) error {
	conn, err := bus.Connect(config.BusOptions(), tenant)
	if err != nil {
		return err
	}
	defer conn.Close()
	messages, err := encodeRows(rows)
	if err != nil {
		return err
	}
	bar := newProgressBar(len(rows), true)
	start := time.Now()
	received := 0
	countByStatus := map[string]int{}
	err = submit.All(ctx, conn, tenant, messages, timeout, func(result *pb.Outcome) error {
		if row := rows[received]; row.Err != nil {
			// Ingest rejected a placeholder, so only this command knows the row's id and what was wrong with it.
			result.TicketId = row.ID
			result.Detail = outcome.Stopf(outcome.Malformed, "%s", describeRowError(row)).Outcome(result.Status).Detail
		}
		received++
		countByStatus[result.Status]++
		if err := a.print(result, "%s", describeOutcome(result)); err != nil {
			return err
		}
		return bar.Add(1)
	})
	if err != nil {
		return fmt.Errorf("after %d of %d outcomes: %w; running the file again repeats no effect", received, len(rows), err)
	}
	seconds := time.Since(start).Seconds()
	notify("%s, in %.1f s (%.0f tickets a second).", describeCounts(countByStatus), seconds, float64(received)/seconds)
	return nil
}

// describeCounts returns, for example, "1 quarantined, 3 resolved".
func describeCounts(countByStatus map[string]int) string {
	var parts []string
	for status, count := range yamlfile.Sorted(countByStatus) {
		parts = append(parts, fmt.Sprintf("%d %s", count, status))
	}
	return strings.Join(parts, ", ")
}
