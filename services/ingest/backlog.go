package ingest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// backlog counts a tenant's intake, which is in an account that only ingest logs in to.
func (in *ingest) backlog(ctx context.Context, q seal.Verified[*pb.BacklogQuery]) (*pb.Backlog, error) {
	tenant := q.Message().Tenant
	if !in.host.Config.Users.May(q.Signer(), settings.Viewer, tenant) {
		return nil, fmt.Errorf("name a tenant for which %s has a role", q.Signer())
	}
	n, err := in.edges[tenant].Backlog(ctx, bus.TicketStream(tenant))
	return &pb.Backlog{Messages: n}, err
}

// pace leaves tickets on the intake while the stages have too many of the tenant's. Only the intake has
// a limit, so this is how a backlog comes to push back on publishers, and never fills the disk.
func (in *ingest) pace(tenant string) func(context.Context, int) {
	most, pulled := in.host.Config.Bus.IntakeMiB*limit.AdmittedPerMiB, 0
	lookEvery := min(most, 256)
	return func(ctx context.Context, messages int) {
		if pulled += messages; pulled < lookEvery {
			return
		}
		for ctx.Err() == nil && in.admitted(ctx, tenant) > uint64(most) {
			if in.inboxes[tenant].awaited.Swap(false) { // the backlog may not shrink until the next few are read
				return
			}
			time.Sleep(limit.FirstBackoff)
		}
		pulled = 0
	}
}

func (in *ingest) admitted(ctx context.Context, tenant string) (sum uint64) {
	for _, q := range paced {
		lag, _ := in.host.Lag(ctx, q, tenant) // a bus that can't say can't hand out tickets either
		sum += lag
	}
	return sum
}

var paced = append(slices.Clone(bus.MainQueues), bus.Learn, bus.Audit)
