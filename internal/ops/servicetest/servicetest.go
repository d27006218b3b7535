// Package servicetest runs one service in a test's own process, on a real bus. The test plays the other services.
package servicetest

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/busserver/bustest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/tenant/learned"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Tenant is the example shop's tenant whose queues Next and Events read.
const Tenant = "acme"

// A System is a bus with one service on it.
type System struct {
	Config *compiled.Folder
	ops    *bus.Client
}

// Start runs the named service until the test ends. Metrics belong to the process, so only one test may run it at a time.
func Start(t *testing.T, c *compiled.Folder, name string, work hosting.Service) *System {
	t.Helper()
	bustest.Start(t, c.Settings, append([]string{seal.User("admin")}, seal.MainPath...)...)
	instance := &service.Instance{
		Client: bustest.Join(t, c.Settings, name), Halt: halt.NewWatch(), Workers: limit.Workers,
		ConfigDigests: map[string]string{Tenant: c.Tenants[Tenant].Digest},
	}
	must(t, instance.Halt.Start(t.Context(), instance.Client, func() {}))
	skills, err := learned.Open(t.Context(), c, instance.Client)
	must(t, err)
	stopped := make(chan error)
	go func() { stopped <- work(t.Context(), &hosting.Host{Instance: instance, Config: c, Learned: skills}) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return &System{Config: c, ops: bustest.Join(t, c.Settings, seal.Ops)}
}

// As returns a client that signs with a key. It logs in as ops, so only that signature can stop what it sends.
func (s *System) As(t *testing.T, key string) *bus.Client {
	t.Helper()
	signer, err := seal.LoadSigner(s.Config.Dir, key)
	must(t, err)
	return &bus.Client{Conn: s.ops.Conn, Signer: signer, Keys: s.ops.Keys}
}

// Next takes the next message from a queue, and verifies it.
func Next[M proto.Message](t *testing.T, s *System, queue bus.Queue) seal.Verified[M] {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	consumer, err := s.ops.Consumer(ctx, queue.Stream(), Tenant)
	must(t, err)
	msg, err := consumer.Next(jetstream.FetchContext(ctx))
	if err != nil {
		t.Fatalf("nothing reached the %s queue: %v", queue, err)
	}
	must(t, msg.DoubleAck(ctx))
	verified, err := seal.Unmarshal[M](s.ops.Keys, msg.Data())
	must(t, err)
	return verified
}

// Events returns the kinds of the events that the audit stream holds about a ticket, oldest first.
func (s *System) Events(t *testing.T, ticket string) (kinds []string) {
	t.Helper()
	for msg, err := range s.ops.Messages(t.Context(), bus.Audit.Stream(), bus.Audit.Subject(Tenant)) {
		must(t, err)
		events, err := seal.Unmarshal[*pb.Events](s.ops.Keys, msg.Data)
		must(t, err)
		for _, e := range events.Message().Events {
			if e.TicketId == ticket {
				kinds = append(kinds, e.Kind)
			}
		}
	}
	return kinds
}

// Request returns what the extractor would send for a live ticket from Ana, a verified customer, about one order.
func (s *System) Request(t *testing.T, intent, order string) *pb.Request {
	now := timestamppb.Now()
	return &pb.Request{
		Header: &pb.Header{
			Tenant: Tenant, TicketId: t.Name(), Attempt: 1, ConfigDigest: s.Config.Tenants[Tenant].Digest, Mode: pb.Mode_MODE_LIVE,
			Requester: &pb.Requester{Email: "ana@example.com", Verified: "email"}, Intent: intent,
		},
		State: &pb.State{
			Locale: "en-US", Arrival: &pb.Arrival{ReceivedAt: now, CreatedAt: now, Position: 1},
			UntrustedSlots: map[string]*pb.SlotValues{"order_id": {Values: []string{order}}},
		},
	}
}

// Send has a service, whose key it is, send a message.
func (s *System) Send(t *testing.T, key string, m bus.Message) {
	t.Helper()
	must(t, s.As(t, key).Send(t.Context(), m))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
