package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const (
	haltCount      = 100
	ticketsPerHalt = 20
	// haltBacklog is more tickets than the stages work on at once, so that each halt meets a full load.
	haltBacklog = 400
)

// timeHalts halts and resumes the services many times under load, and returns how long each halt took.
func timeHalts(ctx context.Context, ops *bus.Client, sender *ticketSystem) ([]time.Duration, error) {
	if err := sender.send(ctx, haltBacklog); err != nil {
		return nil, err
	}
	var times []time.Duration
	for range haltCount {
		if err := sender.send(ctx, ticketsPerHalt); err != nil {
			return nil, err
		}
		if err := sender.resolved.await(ctx, sender.sent-haltBacklog); err != nil {
			return nil, err
		}
		elapsed, err := timeHalt(ctx, ops)
		if err != nil {
			return nil, err
		}
		times = append(times, elapsed)
		if err := resume(ctx, ops); err != nil {
			return nil, err
		}
	}
	if err := sender.resolved.await(ctx, sender.sent); err != nil {
		return nil, err
	}
	return times, ops.Await(ctx)
}

// timeHalt halts everything, and returns the time from publishing the halt to the last instance's confirmation.
func timeHalt(ctx context.Context, ops *bus.Client) (time.Duration, error) {
	confirmations, err := ops.NATS.SubscribeSync(bus.Confirmations + ">")
	if err != nil {
		return 0, fmt.Errorf("subscribing to confirmations: %w", err)
	}
	start := time.Now()
	stored, err := ops.PublishAsync(bus.Halt, nil)
	if err != nil {
		return 0, fmt.Errorf("publishing a halt: %w", err)
	}
	allConfirmed := func(instances []*pb.Instance) bool { return len(instances) == len(seal.Services) }
	confirmed := service.Gather(ctx, confirmations, stallTimeout, allConfirmed)
	elapsed := time.Since(start)
	if !allConfirmed(confirmed) {
		return 0, fmt.Errorf("only %d instances confirmed a halt", len(confirmed))
	}
	// A resume names the stored halt, so it must not be sent before the bus has stored it.
	select {
	case <-stored.Ok():
		return elapsed, nil
	case err := <-stored.Err():
		return 0, fmt.Errorf("storing a halt: %w", err)
	}
}

func resume(ctx context.Context, ops *bus.Client) error {
	clearHalt := func(state halt.State) error { return halt.Clear(ctx, ops, state, "bench") }
	if _, err := halt.Resume(ctx, ops, halt.Everything, clearHalt); err != nil {
		return fmt.Errorf("resuming: %w", err)
	}
	return nil
}
