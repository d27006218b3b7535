package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/seal"
)

// ErrNotRunning means that the folder's embedded bus is not up.
var ErrNotRunning = errors.New("the bus is not running; start it with `interlock up`")

// A Conn is a login to one account. It reconnects for as long as it is open.
type Conn struct {
	jetstream.JetStream
	NATS *nats.Conn
}

// Close hangs up.
func (c Conn) Close() { c.NATS.Close() }

// Address returns where the folder's bus is.
func Address(c *config.Config) (string, error) {
	if c.Bus.URL != "" {
		return c.Bus.URL, nil
	}
	text, err := os.ReadFile(c.Path(urlFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return "", ErrNotRunning
	}
	return strings.TrimSpace(string(text)), err
}

// ConnectCore logs in to the core account, as the user that goes with a key.
func ConnectCore(c *config.Config, key string) (Conn, error) {
	return Connect(c, CoreUser(key), nats.Name(key), nats.CustomInboxPrefix(inbox(key)))
}

// Connect logs in as a user. A tenant's ticket system has the tenant's name.
func Connect(c *config.Config, user string, options ...nats.Option) (Conn, error) {
	url, err := Address(c)
	if err != nil {
		return Conn{}, err
	}
	pass, err := password(c, user)
	if err != nil {
		return Conn{}, err
	}
	if secure, err := clientTLS(c); err != nil {
		return Conn{}, err
	} else if secure != nil {
		options = append(options, nats.Secure(secure))
	}
	if c.Bus.Replicas > 1 { // by default, a client stays with a silent server for minutes
		options = append(options, nats.PingInterval(limit.LeaderSilence/2), nats.Timeout(limit.LeaderSilence))
	}
	nc, err := nats.Connect(url, append([]nats.Option{
		nats.UserInfoHandler(func() (string, string) {
			now, _ := password(c, user) // a reconnection may follow its rotation
			return user, cmp.Or(now, pass)
		}),
		nats.Timeout(limit.BusTimeout),
		nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // a request that outlives its time-out must not be sent later
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("bus error", "error", err) }),
	}, options...)...)
	if errors.Is(err, nats.ErrNoServers) && c.Bus.URL == "" {
		return Conn{}, ErrNotRunning
	} else if err != nil {
		return Conn{}, fmt.Errorf("connecting to the bus as %s: %w", user, err)
	}
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(limit.BusTimeout), jetstream.WithPublishAsyncTimeout(limit.BusTimeout))
	if c.Bus.Replicas > 1 {
		js = clustered{js}
	}
	return Conn{js, nc}, err
}

// ConnectEdge logs in to a tenant's account on Interlock's behalf.
func ConnectEdge(c *config.Config, tenant string) (Conn, error) {
	return Connect(c, edgeUser(tenant), nats.CustomInboxPrefix(edgeInbox))
}

// Declare creates whatever the core account lacks, which only ops may. It is safe to repeat.
func Declare(ctx context.Context, c *config.Config) error {
	conn, err := ConnectCore(c, seal.Ops)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.DeclareCore(ctx, c)
}

// DeclareCore is Declare for a caller that is logged in as ops.
func (c Conn) DeclareCore(ctx context.Context, cfg *config.Config) error {
	return c.declare(ctx, cfg, coreStreams(tenantNames(cfg)))
}

// DeclareTenant does the same for a tenant's account.
func (c Conn) DeclareTenant(ctx context.Context, cfg *config.Config, tenant string) error {
	return c.declare(ctx, cfg, tenantStreams(tenant, cfg.Bus.IntakeBytes()))
}

// declare creates first, because creating what exists costs nothing and an update is a write.
func (c Conn) declare(ctx context.Context, cfg *config.Config, streams []stream) error {
	for _, s := range streams {
		s.Replicas = cfg.Bus.Replicas
		_, err := c.CreateStream(ctx, s.StreamConfig)
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			err = c.update(ctx, s.StreamConfig)
		}
		for i := 0; i < len(s.consumers) && err == nil; i++ {
			if _, err = c.Consumer(ctx, s.Name, s.consumers[i].Durable); errors.Is(err, jetstream.ErrConsumerNotFound) {
				_, err = c.CreateConsumer(ctx, s.Name, s.consumers[i])
			}
		}
		if err != nil {
			return fmt.Errorf("declaring the stream %s: %w", s.Name, err)
		}
	}
	return nil
}

// update lowers a stream's limit only while it holds well under the new one, since the bus would drop the excess.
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

// Backlog returns how many messages a queue's stream holds.
func (c Conn) Backlog(ctx context.Context, stream string) (uint64, error) {
	s, err := c.Stream(ctx, stream)
	if err != nil {
		return 0, err
	}
	return s.CachedInfo().State.Msgs, nil
}

// Lag returns how many of a consumer's messages wait or are in hand.
func Lag(info *jetstream.ConsumerInfo) uint64 { return info.NumPending + uint64(info.NumAckPending) }

// Lag returns that of a tenant's consumer on a queue.
func (c Conn) Lag(ctx context.Context, q Queue, tenant string) (uint64, error) {
	consumer, err := c.Consumer(ctx, q.Stream(), tenant)
	if err != nil {
		return 0, err
	}
	return Lag(consumer.CachedInfo()), nil
}

// Await returns once each queue in turn, and then the audit log, has dealt with what it held when its turn came.
func (c Conn) Await(ctx context.Context, queues ...Queue) error {
	var streams []string
	for _, q := range queues {
		streams = append(streams, q.Stream())
	}
	for _, name := range append(streams, Audit.Stream(), HaltStream) {
		s, err := c.Stream(ctx, name)
		if err != nil {
			return err
		}
		for last := s.CachedInfo().State.LastSeq; ; time.Sleep(20 * time.Millisecond) {
			if taken, err := takenUpTo(ctx, s, last); err != nil {
				return err
			} else if taken {
				break
			}
		}
	}
	return nil
}

func takenUpTo(ctx context.Context, s jetstream.Stream, last uint64) (bool, error) {
	consumers := s.ListConsumers(ctx)
	taken := true
	for info := range consumers.Info() {
		taken = taken && (info.AckFloor.Stream >= last || Lag(info) == 0)
	}
	return taken, cmp.Or(consumers.Err(), ctx.Err())
}
