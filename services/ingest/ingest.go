package ingest

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/hosting"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/ingest/internal/channel"
)

// ingest is one running replica of the service.
type ingest struct {
	host    *hosting.Host
	records recordStore
	// edges holds, by tenant, a connection to that tenant's own account on the bus.
	edges map[string]bus.Conn
	// intakes is by tenant too.
	intakes  map[string]*intakeQueue
	cap      *replyCap
	channels *channel.Set
}

// Run is the ingest service.
func Run(ctx context.Context, h *hosting.Host) error {
	store, err := openRecords(ctx, h)
	if err != nil {
		return err
	}
	in := &ingest{
		host:    h,
		records: recordStore{store},
		edges:   map[string]bus.Conn{},
		intakes: map[string]*intakeQueue{},
		cap:     &replyCap{store: store, seed: maphash.MakeSeed()},
	}
	results := stage.Stage[*pb.Result]{Queue: bus.Results, Handle: in.handleResult, NeverGiveUp: true, AnyConfig: true}
	sources, err := results.Sources(ctx, h.Instance)
	if err != nil {
		return err
	}
	for tenant := range h.Config.Tenants {
		edge, err := bus.ConnectEdge(h.Config.BusOptions(), tenant)
		if err != nil {
			return err
		}
		defer edge.Close()
		source, err := in.openIntake(ctx, edge, tenant)
		if err != nil {
			return err
		}
		sources = append(sources, source)
	}
	if err := in.answerQuestions(ctx); err != nil {
		return err
	}
	in.channels, err = channel.Start(ctx, h, in.edges, channelConversations{in})
	if err != nil {
		return err
	}
	defer in.channels.Wait()
	stage.Run(ctx, h.Instance, sources...)
	return nil
}

// openIntake declares a tenant's streams, and returns its intake as a source of work for the stage runner.
func (in *ingest) openIntake(ctx context.Context, edge bus.Conn, tenant string) (stage.Source, error) {
	if err := edge.DeclareTenant(ctx, in.host.Config.BusOptions(), tenant); err != nil {
		return stage.Source{}, err
	}
	in.edges[tenant] = edge
	stream, err := in.intakeStream(ctx, tenant)
	if err != nil {
		return stage.Source{}, err
	}
	consumer, err := stream.Consumer(ctx, bus.IntakeConsumer)
	if err != nil {
		return stage.Source{}, fmt.Errorf("opening the consumer of %s's intake: %w", tenant, err)
	}
	in.intakes[tenant] = &intakeQueue{stream: stream, subject: bus.Tickets(tenant)}
	return stage.Source{Queue: "intake", Tenant: tenant, Consumer: consumer, Pace: in.pace(tenant), Prepare: in.prepare(tenant)}, nil
}

// answerQuestions starts to answer what the executor, users and ops ask of ingest.
func (in *ingest) answerQuestions(ctx context.Context) error {
	client := in.host.Client
	return errors.Join(
		bus.Answer(ctx, client, bus.Claims, in.claim),
		bus.Answer(ctx, client, bus.Releases, in.release),
		bus.Answer(ctx, client, bus.Backlogs, in.backlog),
		bus.Answer(ctx, client, bus.Redrives, in.redrive),
		bus.Answer(ctx, client, bus.Erasures+seal.Ingest, in.erase),
	)
}
