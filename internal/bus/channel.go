package bus

import (
	"context"
	"maps"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/config"
)

// DeclareChannels creates what a tenant's channels need in its account, and returns their stream.
func (c Conn) DeclareChannels(ctx context.Context, cfg *config.Config, t *config.Tenant) (jetstream.Stream, error) {
	s := channelStream(t.Name, slices.Sorted(maps.Keys(t.Channels)))
	if err := c.declare(ctx, cfg, []stream{s}); err != nil {
		return nil, err
	}
	return c.Stream(ctx, s.Name)
}
