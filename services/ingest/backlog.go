package ingest

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// backlog counts a tenant's intake, which is in an account that only ingest logs in to.
func (in *ingest) backlog(ctx context.Context, q seal.Verified[*pb.BacklogQuery]) (*pb.Backlog, error) {
	tenant := q.Message().Tenant
	if !in.host.Config.Users.May(q.Signer(), config.Viewer, tenant) {
		return nil, fmt.Errorf("name a tenant for which %s has a role", q.Signer())
	}
	n, err := in.edges[tenant].Backlog(ctx, bus.TicketStream(tenant))
	return &pb.Backlog{Messages: n}, err
}
