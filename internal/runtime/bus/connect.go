package bus

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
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

// ConnectCore logs in to the core account, as the user that goes with a key.
func ConnectCore(o Options, key string) (Conn, error) {
	return Connect(o, CoreUser(key), nats.Name(key), nats.CustomInboxPrefix(Inbox(key)))
}

// Connect logs in as a user. A tenant's ticket system has the tenant's name.
func Connect(o Options, user string, options ...nats.Option) (Conn, error) {
	url, err := Address(o)
	if err != nil {
		return Conn{}, err
	}
	pass, err := Password(o, user)
	if err != nil {
		return Conn{}, err
	}
	if secure, err := clientTLS(o); err != nil {
		return Conn{}, err
	} else if secure != nil {
		options = append(options, nats.Secure(secure))
	}
	if o.Replicas > 1 { // by default, a client stays with a silent server for minutes
		options = append(options, nats.PingInterval(limit.LeaderSilence/2), nats.Timeout(limit.LeaderSilence))
	}
	nc, err := nats.Connect(url, append([]nats.Option{
		nats.UserInfoHandler(func() (string, string) {
			now, _ := Password(o, user) // a reconnection may follow its rotation
			return user, cmp.Or(now, pass)
		}),
		nats.Timeout(limit.BusTimeout),
		nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // a request that outlives its time-out must not be sent later
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("bus error", "error", err) }),
	}, options...)...)
	if errors.Is(err, nats.ErrNoServers) && o.URL == "" {
		return Conn{}, ErrNotRunning
	} else if err != nil {
		return Conn{}, fmt.Errorf("connecting to the bus as %s: %w", user, err)
	}
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(limit.BusTimeout), jetstream.WithPublishAsyncTimeout(limit.BusTimeout))
	if o.Replicas > 1 {
		js = clustered{js}
	}
	return Conn{js, nc}, err
}

// ConnectEdge logs in to a tenant's account on Interlock's behalf.
func ConnectEdge(o Options, tenant string) (Conn, error) {
	return Connect(o, EdgeUser(tenant), nats.CustomInboxPrefix(edgeInbox))
}
