// Package ingest is the edge. It validates tickets, drops repeats and robots' mail,
// and publishes outcomes. It alone keeps the records of tickets and conversations.
package ingest

import (
	"context"
	"errors"
	"hash/maphash"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/hosting"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/ingest/internal/channel"
)

type ingest struct {
	host    *hosting.Host
	records recordStore
	// edges holds a login to each tenant's own account.
	edges    map[string]bus.Conn
	inboxes  map[string]*inbox
	cap      *replyCap
	channels *channel.Hub
}

// Run is the ingest service.
func Run(ctx context.Context, h *hosting.Host) error {
	store, err := openRecords(ctx, h)
	if err != nil {
		return err
	}
	in := &ingest{host: h, records: recordStore{store}, edges: map[string]bus.Conn{}, inboxes: map[string]*inbox{}, cap: &replyCap{store: store, seed: maphash.MakeSeed()}}
	sources, err := stage.Stage[*pb.Result]{Queue: bus.Results, Handle: in.conclude, NeverGiveUp: true, AnyConfig: true}.Sources(ctx, h.Instance)
	if err != nil {
		return err
	}
	for tenant := range h.Config.Tenants {
		edge, err := bus.ConnectEdge(h.Config.BusOptions(), tenant)
		if err != nil {
			return err
		}
		defer edge.Close()
		if err := edge.DeclareTenant(ctx, h.Config.BusOptions(), tenant); err != nil {
			return err
		}
		stream, err := edge.Stream(ctx, bus.TicketStream(tenant))
		if err != nil {
			return err
		}
		consumer, err := stream.Consumer(ctx, bus.IntakeConsumer)
		if err != nil {
			return err
		}
		in.edges[tenant], in.inboxes[tenant] = edge, &inbox{stream: stream, subject: bus.Tickets(tenant)}
		sources = append(sources, stage.Source{Queue: "intake", Tenant: tenant, Consumer: consumer, Pace: in.pace(tenant), Prepare: in.prepare(tenant)})
	}
	if err := errors.Join(bus.Answer(ctx, h.Client, bus.Claims, in.claim), bus.Answer(ctx, h.Client, bus.Releases, in.release),
		bus.Answer(ctx, h.Client, bus.Backlogs, in.backlog), bus.Answer(ctx, h.Client, bus.Redrives, in.redrive),
		bus.Answer(ctx, h.Client, bus.Erasures+seal.Ingest, in.erase)); err != nil {
		return err
	}
	if in.channels, err = channel.Start(ctx, h, in.edges, custodian{in}); err != nil {
		return err
	}
	defer in.channels.Wait()
	stage.Run(ctx, h.Instance, sources...)
	return nil
}
