package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/seal"
)

// Declare creates the streams and consumers that the core account lacks. It needs ops' password. It is safe to repeat.
func Declare(ctx context.Context, o Options) error {
	conn, err := ConnectCore(o, seal.Ops)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.DeclareCore(ctx, o)
}

// DeclareCore is Declare for a caller that is logged in as ops.
func (c Conn) DeclareCore(ctx context.Context, o Options) error {
	return c.declare(ctx, o, coreStreams(o.Tenants))
}

// DeclareTenant does the same for a tenant's account.
func (c Conn) DeclareTenant(ctx context.Context, o Options, tenant string) error {
	return c.declare(ctx, o, tenantStreams(tenant, o.IntakeBytes))
}

func (c Conn) declare(ctx context.Context, o Options, streams []stream) error {
	for _, s := range streams {
		s.Replicas = o.Replicas
		if err := c.declareStream(ctx, s); err != nil {
			return fmt.Errorf("declaring the stream %s: %w", s.Name, err)
		}
	}
	return nil
}

// declareStream tries to create before it updates, because creating an unchanged stream costs nothing and an update is a write.
func (c Conn) declareStream(ctx context.Context, s stream) error {
	_, err := c.CreateStream(ctx, s.StreamConfig)
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		err = c.update(ctx, s.StreamConfig)
	}
	if err != nil {
		return err
	}
	for _, consumer := range s.consumers {
		_, err := c.Consumer(ctx, s.Name, consumer.Durable)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			_, err = c.CreateConsumer(ctx, s.Name, consumer)
		}
		if err != nil {
			return fmt.Errorf("its consumer %s: %w", consumer.Durable, err)
		}
	}
	return nil
}

// update lowers a stream's size limit only while the stream is under half of the new limit, since the bus would drop the excess.
func (c Conn) update(ctx context.Context, wanted jetstream.StreamConfig) error {
	s, err := c.Stream(ctx, wanted.Name)
	if err != nil {
		return err
	}
	if now := s.CachedInfo(); wanted.MaxBytes > 0 && now.State.Bytes > uint64(wanted.MaxBytes/2) {
		wanted.MaxBytes = max(wanted.MaxBytes, now.Config.MaxBytes)
	}
	_, err = c.UpdateStream(ctx, wanted)
	return err
}

// DeclareChannels creates what a tenant's channels need in its account, and returns their stream.
func (c Conn) DeclareChannels(ctx context.Context, o Options, tenant string, channels []string) (jetstream.Stream, error) {
	s := channelStream(tenant, channels)
	if err := c.declare(ctx, o, []stream{s}); err != nil {
		return nil, err
	}
	return c.Stream(ctx, s.Name)
}
