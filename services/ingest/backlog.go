package ingest

import (
	"context"
	"fmt"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// backlog counts the messages on a tenant's intake for a user. Of the services, only ingest logs in to the account that holds it.
func (in *ingest) backlog(ctx context.Context, query seal.Verified[*pb.BacklogQuery]) (*pb.Backlog, error) {
	tenant := query.Message().Tenant
	if !in.host.Config.Users.May(query.Signer(), settings.Viewer, tenant) {
		return nil, fmt.Errorf("name a tenant for which %s has a role", query.Signer())
	}
	messages, err := in.edges[tenant].Backlog(ctx, bus.TicketStream(tenant))
	return &pb.Backlog{Messages: messages}, err
}
