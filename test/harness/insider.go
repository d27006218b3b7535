package harness

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// An Insider is a client of the services' own account, with the folder's keys at hand.
// It lasts as long as the bus that was running when it was made.
type Insider struct {
	bus.Conn
	shop *Shop
}

// Insider logs in to the core account.
func (s *Shop) Insider(t testing.TB) Insider {
	t.Helper()
	js := s.Login(t, bus.CoreUser(seal.Ops))
	return Insider{bus.Conn{JetStream: js, NATS: js.Conn()}, s}
}

// As returns a party that signs with one of the folder's keys.
func (in Insider) As(t testing.TB, key string) *bus.Client {
	t.Helper()
	signer, err := seal.LoadSigner(in.shop.Dir, key)
	Check(t, err)
	keys, err := seal.LoadKeyring(in.shop.Dir)
	Check(t, err)
	return &bus.Client{Conn: in.Conn, Signer: signer, Keys: keys}
}

// Sign returns a message as the holder of a key would send it.
func (in Insider) Sign(t testing.TB, key string, m proto.Message) []byte {
	t.Helper()
	data, err := in.As(t, key).Signer.Marshal(m)
	Check(t, err)
	return data
}

// Put stores bytes on a subject, and returns their sequence in its stream.
func (in Insider) Put(t testing.TB, subject string, data []byte) uint64 {
	t.Helper()
	ack, err := in.Publish(context.Background(), subject, data)
	Check(t, err)
	return ack.Sequence
}

// Intercept sends a ticket, and takes its message out of a queue before the next stage sees it.
// No other ticket may be on its way meanwhile.
func (in Insider) Intercept(t testing.TB, q bus.Queue, ticket Ticket) (Receipt, []byte) {
	t.Helper()
	ctx := context.Background()
	stream, err := in.Stream(ctx, q.Stream())
	Check(t, err)
	_, err = stream.PauseConsumer(ctx, ticket.Tenant, time.Now().Add(time.Hour))
	Check(t, err)
	next := stream.CachedInfo().State.LastSeq + 1
	receipt := in.shop.Send(t, ticket)
	var msg *jetstream.RawStreamMsg
	Await(t, "a message in the queue "+string(q), func() bool {
		msg, err = stream.GetMsg(ctx, next)
		return err == nil
	})
	Check(t, stream.DeleteMsg(ctx, next))
	_, err = stream.ResumeConsumer(ctx, ticket.Tenant)
	Check(t, err)
	return receipt, msg.Data
}

// Drain returns once the stages and the audit log have dealt with all that is queued.
func (in Insider) Drain(t testing.TB) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	Check(t, in.Await(ctx, bus.Queues...))
}

// AwaitInstances waits until n ready instances are as wanted, and returns them.
func (in Insider) AwaitInstances(t testing.TB, what string, n int, wanted func(*pb.Instance) bool) (found []*pb.Instance) {
	t.Helper()
	keep := func(all []*pb.Instance) []*pb.Instance {
		return slices.DeleteFunc(slices.Clone(all), func(i *pb.Instance) bool { return !i.Ready || !wanted(i) })
	}
	patience := 50 * time.Millisecond
	Await(t, what, func() bool {
		all, err := service.Census(context.Background(), in.Conn, patience, func(all []*pb.Instance) bool { return len(keep(all)) >= n })
		Check(t, err)
		found, patience = keep(all), patience+25*time.Millisecond // a busy machine answers late
		return len(found) >= n
	})
	return found
}

// Instance returns a ready instance of a service.
func (in Insider) Instance(t testing.TB, name string) *pb.Instance {
	t.Helper()
	return in.AwaitInstances(t, "an instance of "+name, 1, func(i *pb.Instance) bool { return i.Service == name })[0]
}

// Kill sends SIGKILL to the child of `up` that runs a service.
func (in Insider) Kill(t testing.TB, victim *pb.Instance) {
	t.Helper()
	process, err := os.FindProcess(int(victim.Pid))
	Check(t, err)
	Check(t, process.Kill())
}

// Successor waits for the instance that replaces one that was killed.
func (in Insider) Successor(t testing.TB, victim *pb.Instance) *pb.Instance {
	t.Helper()
	return in.AwaitInstances(t, "a new "+victim.Service, 1, func(i *pb.Instance) bool { return i.Service == victim.Service && i.Id != victim.Id })[0]
}
