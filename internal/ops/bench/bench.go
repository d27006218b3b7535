// Package bench measures the real processes, and in the same run the most that their bus could carry.
package bench

import (
	"context"
	"errors"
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
	warmUp = 100
	// lone is how many tickets are sent one at a time, for their latency.
	lone  = 200
	halts = 100
	// stall is how long any one step may go without progress.
	stall = time.Minute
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

// Run starts a fresh copy of the example shop, and measures it. It fails unless every ticket resolves.
func Run(ctx context.Context, c *settings.Settings, tickets int, logs io.Writer) (r Result, err error) {
	r.Tickets, r.Sync = tickets, c.Bus.Sync
	if err := addCustomers(ctx, c, warmUp+lone+tickets+backlog+halts*ticketsPerHalt); err != nil {
		return r, err
	}
	f, err := fleet.Start(ctx, c, seal.Services, logs)
	if err != nil {
		return r, err
	}
	defer f.Stop()
	ops, err := bus.Join(c.BusOptions(), seal.Ops)
	if err != nil {
		return r, err
	}
	defer ops.Close()
	d, err := openDesk(ctx, c)
	if err != nil {
		return r, err
	}
	defer d.Close()

	if err := errors.Join(d.flood(ctx, warmUp), ops.Await(ctx)); err != nil {
		return r, err
	}
	waits, err := timeEach(lone, func() error { return d.flood(ctx, 1) })
	if err != nil {
		return r, err
	}
	r.P50, r.P99 = percentile(waits, 0.50), percentile(waits, 0.99)

	var flooding error
	r.Memory, err = watchMemory(ctx, ops.Conn, func() {
		r.TicketsPerSecond, flooding = rate(tickets, func() error { return errors.Join(d.flood(ctx, tickets), ops.Await(ctx)) })
	})
	if err = errors.Join(flooding, err); err != nil {
		return r, err
	}
	if waits, err = timeHalts(ctx, ops, d); err != nil {
		return r, err
	}
	r.HaltP99 = percentile(waits, 0.99)
	r.RelayPerSecond, err = relay(ctx, ops.Conn, tickets)
	return r, err
}

func rate(n int, do func() error) (perSecond float64, err error) {
	start := time.Now()
	err = do()
	return math.Round(float64(n) / time.Since(start).Seconds()), err
}

func timeEach(n int, do func() error) (took []time.Duration, err error) {
	for len(took) < n && err == nil {
		start := time.Now()
		err = do()
		took = append(took, time.Since(start))
	}
	return took, err
}

// percentile goes by nearest rank, and is in milliseconds.
func percentile(all []time.Duration, share float64) float64 {
	rank := int(math.Ceil(share * float64(len(all))))
	return float64(slices.Sorted(slices.Values(all))[rank-1].Round(10*time.Microsecond)) / float64(time.Millisecond)
}
