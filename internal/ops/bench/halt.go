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
	ticketsPerHalt = 20
	// backlog is more than the stages hold at once, so that each halt meets a full load.
	backlog = 400
)

// timeHalts returns how long each of many halts took, from its publishing to the last instance's confirmation.
func timeHalts(ctx context.Context, ops *bus.Client, d *desk) (took []time.Duration, err error) {
	if err := d.send(ctx, backlog); err != nil {
		return nil, err
	}
	for range halts {
		if err := d.send(ctx, ticketsPerHalt); err != nil {
			return nil, err
		}
		if err := d.resolved.await(ctx, d.sent-backlog); err != nil {
			return nil, err
		}
		confirmations, err := ops.NATS.SubscribeSync(bus.Confirmations + ">")
		if err != nil {
			return nil, err
		}
		start := time.Now()
		stored, err := ops.PublishAsync(bus.Halt, nil)
		if err != nil {
			return nil, err
		}
		everyone := func(all []*pb.Instance) bool { return len(all) == len(seal.Services) }
		if confirmed := service.Gather(ctx, confirmations, stall, everyone); !everyone(confirmed) {
			return nil, fmt.Errorf("only %d instances confirmed a halt", len(confirmed))
		}
		took = append(took, time.Since(start))
		select {
		case <-stored.Ok():
		case err := <-stored.Err():
			return nil, err
		}
		if _, err := halt.Resume(ctx, ops, halt.Everything, func(s halt.State) error { return halt.Clear(ctx, ops, s, "bench") }); err != nil {
			return nil, err
		}
	}
	if err := d.resolved.await(ctx, d.sent); err != nil {
		return nil, err
	}
	return took, ops.Await(ctx)
}
