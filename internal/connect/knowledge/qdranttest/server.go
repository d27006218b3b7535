// Package qdranttest stands in for Qdrant in tests. It is built on the client's generated interfaces and on
// our reading of Qdrant's documentation, so it shows what we send and not what a real server makes of it.
// Any request that could reach a second tenant's points fails the test.
package qdranttest

import (
	"context"
	"net"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// The keys that a Server accepts.
const (
	APIKey         = "key-that-writes"
	ReadOnlyAPIKey = "key-that-reads"
)

// A Server holds one collection in memory.
type Server struct {
	URL string
	// Down drops new connections, IgnoresFilters answers queries from every point,
	// and Lags only acknowledges writes.
	Down, IgnoresFilters, Lags atomic.Bool

	t      testing.TB
	before atomic.Pointer[func(context.Context, string) error]

	mu sync.Mutex
	// created is the request that made the collection, or nil.
	created *qdrant.CreateCollection
	indexed map[string]*qdrant.PayloadSchemaInfo
	points  map[string]*qdrant.PointStruct
	// named holds the tenants for Named.
	named []string
}

// Start serves on a loopback port until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		URL: "http://" + listener.Addr().String(), t: t,
		indexed: map[string]*qdrant.PayloadSchemaInfo{}, points: map[string]*qdrant.PointStruct{},
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(s.intercept), grpc.WaitForHandlers(true))
	qdrant.RegisterCollectionsServer(server, collections{Server: s})
	qdrant.RegisterPointsServer(server, points{Server: s})
	go func() { _ = server.Serve(switchable{listener, &s.Down}) }() // Stop is the only way in which it ends
	t.Cleanup(server.Stop)
	return s
}

// Before sets a function that sees each request's method, such as "Upsert", and may fail it.
func (s *Server) Before(hook func(ctx context.Context, method string) error) { s.before.Store(&hook) }

// Edit calls change with each point's payload. It stores the changed payload, or drops the point if change returns false.
func (s *Server) Edit(change func(payload map[string]string) (keep bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, point := range s.points {
		payload := map[string]string{}
		for name, v := range point.Payload {
			payload[name] = v.GetStringValue()
		}
		if !change(payload) {
			delete(s.points, id)
			continue
		}
		edited := map[string]*qdrant.Value{}
		for name, text := range payload {
			edited[name] = qdrant.NewValueString(text)
		}
		point.Payload = edited
	}
}

// Named returns the tenants that requests have named since it was last called.
func (s *Server) Named() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	named := slices.Compact(slices.Sorted(slices.Values(s.named)))
	s.named = nil
	return named
}

// intercept checks each request before it is handled, and handles one at a time.
func (s *Server) intercept(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	method := path.Base(info.FullMethod)
	if hook := s.before.Load(); hook != nil && *hook != nil {
		if err := (*hook)(ctx, method); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, bounded := ctx.Deadline(); !bounded {
		s.t.Errorf("%s has no deadline", method)
	}
	tenants, err := s.confined(request)
	if err != nil {
		s.t.Errorf("%s is not confined: %v", method, err)
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	s.named = append(s.named, tenants...)
	if err := authorize(ctx, method); err != nil {
		return nil, err
	}
	name := request.(interface{ GetCollectionName() string }).GetCollectionName()
	if method != "Create" && name != s.created.GetCollectionName() {
		return nil, status.Errorf(codes.NotFound, "no collection %q", name)
	}
	return handle(ctx, request)
}

func authorize(ctx context.Context, method string) error {
	keys := metadata.ValueFromIncomingContext(ctx, "api-key")
	switch {
	case slices.Equal(keys, []string{APIKey}):
		return nil
	case !slices.Equal(keys, []string{ReadOnlyAPIKey}):
		return status.Error(codes.Unauthenticated, "unknown key")
	case !slices.Contains([]string{"Get", "Scroll", "Count", "QueryBatch"}, method):
		return status.Error(codes.PermissionDenied, "the key only reads")
	}
	return nil
}

// switchable is a listener that drops connections while down is set, and so keeps its port.
type switchable struct {
	net.Listener
	down *atomic.Bool
}

func (l switchable) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || !l.down.Load() {
			return conn, err
		}
		conn.Close()
	}
}
