// Package qdrant is the only code that holds a Qdrant client. Qdrant itself keeps no tenants apart, so
// the client is reached through a [Tenant], and none of the client's types cross the package's boundary.
// A point is Qdrant's word for a record, and a collection is its word for a table.
//
// Callers may assume that, whatever they pass:
//
//   - every read and delete has the tenant in a `must` filter;
//   - every point is written with the tenant's name, under an id derived from it;
//   - a point that comes back from outside the filter is an error;
//   - every request has a deadline, and a write that returns nil has been applied.
package qdrant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	client "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/interlock/interlock/internal/base/limit"
)

// ErrNoCollection means that the server has no collection of the configured name.
var ErrNoCollection = errors.New("the collection doesn't exist")

// A Server says where a collection is.
type Server struct{ URL, Collection, APIKey string }

// A Tenant reaches one tenant's points. It is safe for concurrent use.
type Tenant struct {
	name, collection string
	connection       *client.GrpcClient
}

// Bind returns a client that is bound to one tenant. It doesn't wait for the server, which may be down.
func Bind(server Server, tenant string) (*Tenant, error) {
	address, err := url.Parse(server.URL)
	if err != nil || address.Hostname() == "" || tenant == "" {
		return nil, errors.New("a connection to Qdrant needs a URL and a tenant")
	}
	port, err := strconv.Atoi(cmp.Or(address.Port(), "6334"))
	if err != nil {
		return nil, fmt.Errorf("reading Qdrant's port: %w", err)
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay = limit.FirstBackoff / 2
	reconnect.MaxDelay = time.Second // gRPC's default of two minutes would outlast a ticket's retries
	connection, err := client.NewGrpcClient(&client.Config{
		Host:                   strings.TrimSuffix(address.Host, ":"+address.Port()),
		Port:                   port,
		UseTLS:                 address.Scheme != "http",
		APIKey:                 server.APIKey,
		SkipCompatibilityCheck: true, // the check blocks while the server is down, and only ever warns
		GrpcOptions: []grpc.DialOption{
			grpc.WithChainUnaryInterceptor(intercept),
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: limit.ToolTimeout}),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limit.QdrantReplyBytes)),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Tenant{name: tenant, collection: server.Collection, connection: connection}, nil
}

// Close ends the connection.
func (t *Tenant) Close() {
	_ = t.connection.Close() // every write was waited for
}

// intercept gives each request a timeout, and adds to its error what an operator can do about it.
func intercept(
	ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	ctx, cancel := context.WithTimeout(ctx, limit.QdrantTimeout)
	defer cancel()
	err := invoke(ctx, method, request, reply, conn, options...)
	switch status.Code(err) {
	case codes.OK:
		return nil
	case codes.NotFound:
		return fmt.Errorf("%w: %w", ErrNoCollection, err)
	case codes.Unauthenticated, codes.PermissionDenied:
		return fmt.Errorf("the key was refused; check knowledge.qdrant in interlock.yaml: %w", err)
	case codes.Unavailable, codes.DeadlineExceeded:
		return fmt.Errorf("no answer from Qdrant at %s: %w", conn.Target(), err)
	}
	return fmt.Errorf("the request to Qdrant failed: %w", err)
}
