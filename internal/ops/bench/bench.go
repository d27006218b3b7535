// Package bench measures the real processes on a copy of the example shop: latency, throughput, memory and the time
// that a halt takes.
//
// In the same run it measures the relay: a chain of queues whose workers do nothing but pass messages on. The relay's
// throughput is the most that this bus could carry on this machine.
package bench

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/ops/fleet"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const (
	warmUpTickets = 100
	// latencyTickets is how many tickets are sent one at a time.
	latencyTickets = 200
	// stallTimeout is how long any one step may go without progress.
	stallTimeout = time.Minute
)

// A Result holds one run's figures.
type Result struct {
	Tickets          int     `json:"tickets"`
	Sync             string  `json:"sync"`
	TicketsPerSecond float64 `json:"tickets_per_second"`
	RelayPerSecond   float64 `json:"relay_per_second"`
	P50              float64 `json:"p50_ms"`
	P99              float64 `json:"p99_ms"`
	HaltP99          float64 `json:"halt_p99_ms"`
	Memory
}

// Run starts the services on a fresh copy of the example shop, and measures them. It fails unless every ticket resolves.
func Run(ctx context.Context, config *settings.Settings, tickets int, logs io.Writer) (Result, error) {
	allTickets := warmUpTickets + latencyTickets + tickets + haltBacklog + haltCount*ticketsPerHalt
	if err := addCustomers(ctx, config, allTickets); err != nil {
		return Result{}, fmt.Errorf("adding customers to the shop: %w", err)
	}
	services, err := fleet.Start(ctx, config, seal.Services, logs)
	if err != nil {
		return Result{}, err
	}
	defer services.Stop()
	ops, err := bus.Join(config.BusOptions(), seal.Ops)
	if err != nil {
		return Result{}, err
	}
	defer ops.Close()
	sender, err := connectTicketSystem(ctx, config)
	if err != nil {
		return Result{}, err
	}
	defer sender.Close()

	result := Result{Tickets: tickets, Sync: config.Bus.Sync}
	err = result.measure(ctx, ops, sender)
	return result, err
}

// measure fills in the figures.
func (r *Result) measure(ctx context.Context, ops *bus.Client, sender *ticketSystem) error {
	if err := resolveAndAudit(ctx, ops, sender, warmUpTickets); err != nil {
		return fmt.Errorf("warming up: %w", err)
	}

	latencies, err := timeSingleTickets(ctx, sender)
	if err != nil {
		return fmt.Errorf("measuring latency: %w", err)
	}
	r.P50 = percentile(latencies, 0.50)
	r.P99 = percentile(latencies, 0.99)

	var throughputErr error
	r.Memory, err = peakMemory(ctx, ops.Conn, func() {
		start := time.Now()
		throughputErr = resolveAndAudit(ctx, ops, sender, r.Tickets)
		r.TicketsPerSecond = perSecond(r.Tickets, time.Since(start))
	})
	if throughputErr != nil {
		return fmt.Errorf("measuring throughput: %w", throughputErr)
	}
	if err != nil {
		return fmt.Errorf("measuring memory: %w", err)
	}

	haltTimes, err := timeHalts(ctx, ops, sender)
	if err != nil {
		return fmt.Errorf("measuring halts: %w", err)
	}
	r.HaltP99 = percentile(haltTimes, 0.99)

	if r.RelayPerSecond, err = measureRelay(ctx, ops.Conn, r.Tickets); err != nil {
		return fmt.Errorf("measuring the relay: %w", err)
	}
	return nil
}

// resolveAndAudit sends tickets, and returns once all have an outcome and the audit log has their events.
func resolveAndAudit(ctx context.Context, ops *bus.Client, sender *ticketSystem, count int) error {
	if err := sender.sendAndWait(ctx, count); err != nil {
		return err
	}
	return ops.Await(ctx)
}

// timeSingleTickets returns how long tickets take from publishing to outcome when the services are otherwise idle.
func timeSingleTickets(ctx context.Context, sender *ticketSystem) ([]time.Duration, error) {
	var latencies []time.Duration
	for range latencyTickets {
		start := time.Now()
		if err := sender.sendAndWait(ctx, 1); err != nil {
			return nil, err
		}
		latencies = append(latencies, time.Since(start))
	}
	return latencies, nil
}

func perSecond(count int, elapsed time.Duration) float64 {
	return math.Round(float64(count) / elapsed.Seconds())
}

// percentile uses the nearest-rank method, and returns milliseconds.
func percentile(durations []time.Duration, fraction float64) float64 {
	sorted := slices.Sorted(slices.Values(durations))
	rank := int(math.Ceil(fraction * float64(len(sorted))))
	return float64(sorted[rank-1].Round(10*time.Microsecond)) / float64(time.Millisecond)
}
