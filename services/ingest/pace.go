package ingest

import (
	"context"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
)

// pacedQueues are the queues whose backlog slows the intake.
var pacedQueues = append(slices.Clone(bus.MainQueues), bus.Learn, bus.Audit)

// pace returns a function that the stage runner calls before each pull, with the number of messages. The function blocks
// while the stages have too many of the tenant's messages, which leaves new tickets on the intake. Only the intake has
// a size limit, so this is how a backlog pushes back on publishers, and never fills the disk.
func (in *ingest) pace(tenant string) func(context.Context, int) {
	maxInFlight := in.host.Config.Bus.IntakeMiB * limit.InFlightPerIntakeMiB
	checkEvery := min(maxInFlight, 256)
	pulled := 0
	return func(ctx context.Context, messages int) {
		pulled += messages
		if pulled < checkEvery {
			return
		}
		for ctx.Err() == nil && in.inFlight(ctx, tenant) > uint64(maxInFlight) {
			// An executor that waits for an unread message holds up the backlog, so let one more batch through.
			if in.intakes[tenant].executorWaits.Swap(false) {
				return
			}
			time.Sleep(limit.FirstBackoff)
		}
		pulled = 0
	}
}

// inFlight counts a tenant's messages that are past ingest and wait in a queue.
func (in *ingest) inFlight(ctx context.Context, tenant string) (sum uint64) {
	for _, queue := range pacedQueues {
		lag, _ := in.host.Lag(ctx, queue, tenant) // a bus that can't answer can't deliver tickets either
		sum += lag
	}
	return sum
}
