package channel

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// format is the version of the items and records that this package writes.
const format = 1

// Conversations is what the channels need of ingest's records of conversations.
type Conversations interface {
	// Take gives a conversation to people, and stops the plans in it.
	Take(ctx context.Context, tenant, id string) error
	// Taken reports whether people have a conversation.
	Taken(ctx context.Context, tenant, id string) (bool, error)
	// HasOtherVerified reports whether a requester with another proven identity than this one has written in a conversation.
	HasOtherVerified(ctx context.Context, tenant, id, identity string) (bool, error)
	// Delivered says that an outcome which asks for a yes has gone out. Until then, no message counts as that yes.
	Delivered(ctx context.Context, o *pb.Outcome, began time.Time) error
	// WithholdReply turns an outcome's reply into a note for the person who has its conversation.
	WithholdReply(*pb.Outcome)
}

// A Set is all the channels of one instance of ingest.
type Set struct {
	endpoints map[endpointKey]*endpoint
	running   sync.WaitGroup
}

type endpointKey struct{ tenant, channel string }

// Start returns once the channels take requests. They work until ctx ends. edges holds a connection to each tenant's own account.
func Start(ctx context.Context, h *hosting.Host, edges map[string]bus.Conn, conversations Conversations) (*Set, error) {
	set := &Set{endpoints: map[endpointKey]*endpoint{}}
	for _, t := range h.Config.Tenants {
		if len(t.Channels) == 0 {
			continue
		}
		for _, warning := range t.ChannelWarnings(h.Config.Format) {
			slog.Warn(warning, "tenant", t.Name)
		}
		lanes, err := edges[t.Name].DeclareChannels(ctx, h.Config.BusOptions(), t.Name, t.ChannelNames())
		if err != nil {
			return nil, err
		}
		for name, c := range t.Channels {
			perSecond := rate.Limit(float64(c.TicketsPerMinute) / time.Minute.Seconds())
			set.endpoints[endpointKey{tenant: t.Name, channel: name}] = &endpoint{
				name:          name,
				tenant:        t,
				host:          h,
				edge:          edges[t.Name],
				lanes:         lanes,
				conversations: conversations,
				ticketRate:    rate.NewLimiter(perSecond, c.TicketsPerMinute),
			}
		}
	}
	// An instance whose channels are off still queues outcomes, for other instances to deliver.
	if len(set.endpoints) == 0 || h.Config.Channels.Listen == settings.ChannelsOff {
		return set, nil
	}
	return set, set.run(ctx, h.Config.Channels.Listen)
}

// run starts the listener, and a worker for each lane of each endpoint.
func (s *Set) run(ctx context.Context, address string) error {
	var workers []*worker
	for _, ep := range s.endpoints {
		if err := ep.openProtocol(ctx); err != nil {
			return fmt.Errorf("%s/tenant.yaml: channels.%s: %w", ep.tenant.Path(), ep.name, err)
		}
		for _, lane := range bus.Lanes {
			w, err := newWorker(ctx, ep, lane)
			if err != nil {
				return err
			}
			workers = append(workers, w)
		}
	}
	// No new work starts once ctx ends. Work that has started may go on until graceCtx ends too.
	graceCtx, endGrace := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(limit.Grace, endGrace) })
	if err := s.listen(ctx, graceCtx, address); err != nil {
		return err
	}
	for _, w := range workers {
		s.running.Go(func() { w.run(ctx, graceCtx) })
	}
	return nil
}

// Wait returns once the work in progress has finished, or its grace period is over.
func (s *Set) Wait() { s.running.Wait() }
