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

// Close ends the connection.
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
	secure, err := clientTLS(o)
	if err != nil {
		return Conn{}, err
	}
	if secure != nil {
		options = append(options, nats.Secure(secure))
	}
	if o.Replicas > 1 { // by default, a client stays with a silent server for minutes
		options = append(options, nats.PingInterval(limit.LeaderTimeout/2), nats.Timeout(limit.LeaderTimeout))
	}
	credentials := func() (string, string) {
		current, _ := Password(o, user) // read it again, since a reconnection may follow its rotation
		return user, cmp.Or(current, pass)
	}
	defaults := []nats.Option{
		nats.UserInfoHandler(credentials),
		nats.Timeout(limit.BusTimeout),
		nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // a request that outlives its time-out must not be sent later
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("bus error", "error", err) }),
	}
	nc, err := nats.Connect(url, append(defaults, options...)...)
	if errors.Is(err, nats.ErrNoServers) && o.URL == "" {
		return Conn{}, ErrNotRunning
	}
	if err != nil {
		return Conn{}, fmt.Errorf("connecting to the bus as %s: %w", user, err)
	}
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(limit.BusTimeout), jetstream.WithPublishAsyncTimeout(limit.BusTimeout))
	if err != nil {
		nc.Close()
		return Conn{}, fmt.Errorf("opening JetStream as %s: %w", user, err)
	}
	if o.Replicas > 1 {
		js = clustered{js}
	}
	return Conn{JetStream: js, NATS: nc}, nil
}

// ConnectEdge logs in to a tenant's account on Interlock's behalf.
func ConnectEdge(o Options, tenant string) (Conn, error) {
	return Connect(o, EdgeUser(tenant), nats.CustomInboxPrefix(edgeInbox))
}
