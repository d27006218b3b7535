package channel

import (
	"context"
	"net/http"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A protocol is what differs between kinds of channel.
type protocol interface {
	// receive verifies a request, and returns once its content is stored. The sender sees an error only if it is a *refusal.
	receive(ctx context.Context, header http.Header, body []byte) error
	// deliver sends an item's outcome or, if it has none, returns its conversation to people. It must be safe to repeat.
	deliver(ctx context.Context, item *pb.Parcel) error
}

// An endpoint is one channel of one tenant.
type endpoint struct {
	name   string
	tenant *compiled.Tenant
	host   *hosting.Host
	// edge is the connection to the tenant's own account, which holds its intake and its lanes.
	edge          bus.Conn
	lanes         jetstream.Stream
	conversations Conversations
	ticketRate    *rate.Limiter
	// protocol is nil in an instance whose channels are off.
	protocol protocol
}

// openProtocol resolves the channel's secrets, and chooses its protocol by its name.
func (ep *endpoint) openProtocol(ctx context.Context) error {
	config := ep.tenant.Channels[ep.name]
	secrets, err := ep.resolveSecrets(config.Secrets)
	if err != nil {
		return err
	}
	if ep.name == compiled.HTTPChannel {
		ep.protocol, err = openWebhooks(ep, config, secrets)
	} else {
		ep.protocol, err = openHelpdeskBot(ctx, ep, config, secrets)
	}
	return err
}

func (ep *endpoint) resolveSecrets(refs []secret.Ref) ([]string, error) {
	secrets := make([]string, len(refs))
	for i, ref := range refs {
		resolved, err := ref.Resolve(ep.host.Config.Dir)
		if err != nil {
			return nil, err
		}
		secrets[i] = resolved
	}
	return secrets, nil
}

// audit logs an event about an item, which is nil if it couldn't be verified.
func (ep *endpoint) audit(ctx context.Context, item *pb.Parcel, kind event.Kind, why outcome.Reason) error {
	return ep.host.Record(ctx, &pb.Header{Tenant: ep.tenant.Name, TicketId: item.GetTicketId()}, event.Event{
		Kind:     kind,
		Reason:   why,
		Incident: kind == event.Undelivered,
		Facts:    event.Facts{"channel": ep.name, "parcel": item.GetId()},
	})
}
