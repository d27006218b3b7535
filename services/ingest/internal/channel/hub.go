// Package channel joins ticket systems that speak HTTP to the bus.
//
// A request becomes a message on the tenant's intake, and an outcome goes back as a parcel that waits
// in the tenant's own account. All state is on the bus, so any instance can do any step.
package channel

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// format is the version of parcels and records.
const format = 1

// Conversations is the rest of ingest's knowledge of who may speak.
type Conversations interface {
	// Take gives a conversation to people, and stops the plans in it.
	Take(ctx context.Context, tenant, id string) error
	Taken(ctx context.Context, tenant, id string) (bool, error)
	// HasOtherVerified reports whether a requester with another proven identity than this one has written in a conversation.
	HasOtherVerified(ctx context.Context, tenant, id, identity string) (bool, error)
	// Delivered says that an outcome which asks for a yes has gone out. Until then, nothing answers it.
	Delivered(ctx context.Context, o *pb.Outcome, began time.Time) error
	// Silence turns an outcome's reply into a note for the person who has its conversation.
	Silence(*pb.Outcome)
}

// A protocol is what differs between channels.
type protocol interface {
	// receive verifies a request, and returns once what it brings is stored. A *refusal is the sender's to mend.
	receive(ctx context.Context, header http.Header, body []byte) error
	// deliver must be safe to repeat.
	deliver(ctx context.Context, p *pb.Parcel) error
}

// A link is one channel of one tenant.
type link struct {
	name          string
	tenant        *compiled.Tenant
	host          *hosting.Host
	edge          bus.Conn
	parcels       jetstream.Stream
	conversations Conversations
	tickets       *rate.Limiter
	// protocol is nil in an instance whose channels are off.
	protocol protocol
}

type address struct{ tenant, channel string }

// A Hub is all the channels of one instance.
type Hub struct {
	links   map[address]*link
	running sync.WaitGroup
}

// Start returns once the channels take requests. They work until ctx ends.
func Start(ctx context.Context, h *hosting.Host, edges map[string]bus.Conn, conversations Conversations) (*Hub, error) {
	hub := &Hub{links: map[address]*link{}}
	for _, t := range h.Config.Tenants {
		if len(t.Channels) == 0 {
			continue
		}
		for _, warning := range t.ChannelWarnings(h.Config.Format) {
			slog.Warn(warning, "tenant", t.Name)
		}
		parcels, err := edges[t.Name].DeclareChannels(ctx, h.Config.BusOptions(), t.Name, t.ChannelNames())
		if err != nil {
			return nil, err
		}
		for name, c := range t.Channels {
			hub.links[address{t.Name, name}] = &link{
				name: name, tenant: t, host: h, edge: edges[t.Name], parcels: parcels, conversations: conversations,
				tickets: rate.NewLimiter(rate.Limit(float64(c.TicketsPerMinute)/time.Minute.Seconds()), c.TicketsPerMinute),
			}
		}
	}
	if len(hub.links) == 0 || h.Config.Channels.Listen == settings.ChannelsOff {
		return hub, nil
	}
	return hub, hub.run(ctx, h.Config.Channels.Listen)
}

func (hub *Hub) run(ctx context.Context, listen string) error {
	var couriers []*courier
	for _, l := range hub.links {
		if err := l.open(ctx); err != nil {
			return fmt.Errorf("%s/tenant.yaml: channels.%s: %w", l.tenant.Path(), l.name, err)
		}
		for _, lane := range bus.Lanes {
			c, err := newCourier(ctx, l, lane)
			if err != nil {
				return err
			}
			couriers = append(couriers, c)
		}
	}
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(limit.Grace, abandon) })
	if err := hub.listen(ctx, working, listen); err != nil {
		return err
	}
	for _, c := range couriers {
		hub.running.Go(func() { c.run(ctx, working) })
	}
	return nil
}

// Wait returns once the work in hand has finished or had its grace.
func (hub *Hub) Wait() { hub.running.Wait() }

// open resolves the channel's secrets.
func (l *link) open(ctx context.Context) error {
	settings := l.tenant.Channels[l.name]
	secrets, err := l.resolve(settings.Secrets)
	if err != nil {
		return err
	}
	if l.name == compiled.HTTPChannel {
		l.protocol, err = openWebhooks(l, settings, secrets)
	} else {
		l.protocol, err = openBot(ctx, l, settings, secrets)
	}
	return err
}

func (l *link) resolve(refs []secret.Ref) ([]string, error) {
	secrets := make([]string, len(refs))
	for i, ref := range refs {
		resolved, err := ref.Resolve(l.host.Config.Dir)
		if err != nil {
			return nil, err
		}
		secrets[i] = resolved
	}
	return secrets, nil
}
