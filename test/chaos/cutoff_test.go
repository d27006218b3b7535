//go:build postgres

package chaos

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// A depot is an API that counts the executor's calls, and can keep them waiting.
type depot struct {
	calls atomic.Int64
	open  atomic.Pointer[context.Context]
}

func (d *depot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") == "Bearer executor" {
		d.calls.Add(1)
		<-(*d.open.Load()).Done()
	}
	fmt.Fprint(w, `{"status":"on time"}`)
}

func (d *depot) hold(t *testing.T) (release func()) {
	held, release := context.WithCancel(t.Context())
	d.open.Store(&held)
	return release
}

func TestChaosExecutorCutOffFromTheBusStartsNoCall(t *testing.T) {
	t.Parallel()
	shop, api := newFolder(t, "testdata/depot"), &depot{}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	shop.Edit(t, "tenants/store/tenant.yaml", "http://127.0.0.1:1", server.URL)
	nodes := newCluster(t, shop)
	shop.Env = []string{"CALLER=sandbox"}
	serve(t, shop, "ingest", "extractor", "risk", "sandbox")
	parcel := func(id string) *ticket { return &ticket{Ticket: harness.Ticket{ID: id, Body: bodies[""]}} }
	d := newDesk(t, shop, []*ticket{parcel("link"), parcel("node")})

	// The executor knows one way to the bus, which leads to the first node.
	link := newProxy(t, func() (net.Conn, error) { return net.Dial("tcp", nodes[0].door.address) })
	shop.Edit(t, "interlock.yaml", nodes.url(), "nats://"+link.address)
	shop.Env = []string{"CALLER=executor"}
	serve(t, shop, "executor")

	cutOff := func(t *testing.T, id string, silence time.Duration, meanwhile func(), proxies ...*proxy) {
		release, before := api.hold(t), api.calls.Load()
		d.send(batch{d.tickets[id]})
		harness.Await(t, "the executor's first call", func() bool { return api.calls.Load() > before })
		thaw := freeze(proxies...)
		defer thaw()
		time.Sleep(silence)
		before = api.calls.Load()
		release()
		meanwhile()
		if late := api.calls.Load() - before; late > 0 {
			t.Errorf("calls that started more than %v after the cut: %d", silence, late)
		}
		thaw()
		harness.Await(t, "the ticket's outcome", func() bool { return d.outcome(id).Final })
		d.outcome(id).Is(t, harness.Want{Status: "resolved", Reply: "on time", Effects: "send_ticket_reply"})
	}

	t.Run("its connection falls silent", func(t *testing.T) {
		cutOff(t, "link", 2*time.Second, func() { time.Sleep(time.Second) }, link)
	})

	// For ten seconds or more, such a node answers as the leader that it was.
	t.Run("its node loses the others", func(t *testing.T) {
		c, err := settings.Load(shop.Dir)
		harness.Check(t, err)
		ops, err := bus.Join(c.BusOptions(), seal.Ops)
		harness.Check(t, err)
		defer ops.Close()
		records, err := records.Open(t.Context(), ops, bus.TicketRecords)
		harness.Check(t, err)
		nodes[0].lead(t, ops.Conn, bus.HaltStream)
		nodes[0].lead(t, ops.Conn, bus.TicketRecords.Stream())
		const lastHeartbeat = 250 * time.Millisecond // one that passed before the cut may be read after it
		cutOff(t, "node", 2*time.Second+lastHeartbeat, func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if records.Read(ctx, tenant, "link", &pb.TicketRecord{}) == nil {
				t.Error("a record was read from a node that can't know whether it is the latest")
			}
			<-ctx.Done()
		}, nodes[0].routes...)
	})
}

// lead makes the node a stream's leader.
func (n *node) lead(t *testing.T, ops bus.Conn, stream string) {
	harness.Await(t, n.name+" to lead "+stream, func() bool {
		s, err := ops.Stream(t.Context(), stream)
		if err == nil && s.CachedInfo().Cluster.Leader == n.name {
			return true
		}
		// If this fails, it is asked again.
		_, _ = ops.NATS.Request("$JS.API.STREAM.LEADER.STEPDOWN."+stream, fmt.Appendf(nil, `{"placement":{"preferred":%q}}`, n.name), time.Second)
		return false
	})
}
