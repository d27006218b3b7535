//go:build postgres

package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// A desk is the ticket system and its supervisor. They suffer the faults too, and try again as real ones would.
type desk struct {
	t          *testing.T
	conn       bus.Conn
	supervisor *bus.Client
	tickets    map[string]*ticket
	work       sync.WaitGroup
	unsent     atomic.Int64

	mu sync.Mutex
	// receipts has the ticket for each sequence that the intake acknowledged, and answered those that an outcome named.
	receipts map[uint64]string
	answered map[uint64]bool
	// outcomes has each ticket's, by their sequence in the stream.
	outcomes map[string]map[uint64]harness.Outcome
	// signed has the plans that the supervisor approved.
	signed map[string]*pb.Approval
}

func newDesk(t *testing.T, shop *harness.Shop, all []*ticket) *desk {
	d := &desk{
		t: t, tickets: map[string]*ticket{}, receipts: map[uint64]string{}, answered: map[uint64]bool{},
		outcomes: map[string]map[uint64]harness.Outcome{}, signed: map[string]*pb.Approval{},
	}
	for _, tk := range all {
		d.tickets[tk.ID] = tk
	}
	c, err := settings.Load(shop.Dir)
	harness.Check(t, err)
	d.conn, err = bus.Connect(c.BusOptions(), tenant)
	harness.Check(t, err)
	t.Cleanup(d.conn.Close)
	d.supervisor, err = bus.Join(c.BusOptions(), seal.User("admin"))
	harness.Check(t, err)
	t.Cleanup(d.supervisor.Close)
	reader, err := d.conn.CreateConsumer(t.Context(), bus.OutcomeStream(tenant), jetstream.ConsumerConfig{Durable: "desk", AckWait: 3 * time.Second})
	harness.Check(t, err)
	t.Cleanup(d.work.Wait)
	d.work.Go(func() {
		d.insist(func(context.Context) bool {
			if fetched, err := reader.Fetch(500, jetstream.FetchMaxWait(500*time.Millisecond)); err == nil {
				for msg := range fetched.Messages() {
					d.file(msg)
				}
			}
			return false
		})
	})
	return d
}

// insist tries until it succeeds or the test ends.
func (d *desk) insist(try func(context.Context) bool) {
	for done := false; !done && d.t.Context().Err() == nil; {
		ctx, cancel := context.WithTimeout(d.t.Context(), 2*time.Second)
		if done = try(ctx); !done {
			time.Sleep(100 * time.Millisecond)
		}
		cancel()
	}
}

// send returns at once.
func (d *desk) send(b batch) {
	d.unsent.Add(int64(len(b)))
	d.work.Go(func() {
		for _, tk := range b {
			d.publish(tk)
			d.unsent.Add(-1)
		}
	})
}

// publish gives no message id, so a lost acknowledgement means one more copy on the intake.
func (d *desk) publish(tk *ticket) {
	data, _ := json.Marshal(tk.Ticket) // it holds only text
	d.insist(func(ctx context.Context) bool {
		ack, err := d.conn.Publish(ctx, bus.Tickets(tenant), data)
		if err != nil {
			return false
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		if other, taken := d.receipts[ack.Sequence]; taken {
			d.t.Errorf("the bus acknowledged both %s and %s as message %d", other, tk.ID, ack.Sequence)
		}
		d.receipts[ack.Sequence] = tk.ID
		return true
	})
}

func (d *desk) file(msg jetstream.Msg) {
	var o harness.Outcome
	meta, err := msg.Metadata()
	intake, _ := strconv.ParseUint(msg.Headers().Get(bus.IntakeHeader), 10, 64)
	if err != nil || json.Unmarshal(msg.Data(), &o) != nil || d.tickets[o.TicketID] == nil {
		d.t.Errorf("an outcome of no ticket: %s", msg.Data())
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.outcomes[o.TicketID] == nil {
		d.outcomes[o.TicketID] = map[uint64]harness.Outcome{}
		if role := d.tickets[o.TicketID].role; o.Status == "awaiting_approval" && role != left {
			d.work.Go(func() { d.decide(o.ApprovalID, role == approved) })
		}
	}
	d.answered[intake], d.outcomes[o.TicketID][meta.Sequence.Stream] = true, o
	_ = msg.Ack() // or it comes again
}

func (d *desk) decide(id string, approve bool) {
	d.insist(func(ctx context.Context) bool {
		page, err := bus.Ask[*pb.ApprovalPage](ctx, d.supervisor, bus.Approvals, &pb.ApprovalQuery{Id: id})
		if err != nil || !page.Waiting {
			return err == nil
		}
		a := page.Approvals[0]
		if approve {
			d.mu.Lock()
			d.signed[a.TicketId] = a
			d.mu.Unlock()
		}
		_, err = bus.Ask[*pb.DecisionReceipt](ctx, d.supervisor, bus.Decisions, &pb.Decision{Approval: a, Approved: approve})
		return err == nil
	})
}

// progress is how many tickets have had an outcome.
func (d *desk) progress() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.outcomes)
}

func (d *desk) latest(id string) (last harness.Outcome) {
	for _, o := range d.outcomes[id] {
		if o.Seq > last.Seq {
			last = o
		}
	}
	return last
}

// owed lists the outcomes that have yet to come.
func (d *desk) owed() (missing []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if n := d.unsent.Load(); n > 0 {
		missing = append(missing, fmt.Sprintf("%d acknowledgements", n))
	}
	for id, tk := range d.tickets {
		if o := d.latest(id); !o.Final && (tk.role != left || o.Seq == 0) {
			missing = append(missing, fmt.Sprintf("the end of %s (%s)", id, tk.role))
		}
	}
	for sequence, id := range d.receipts {
		if !d.answered[sequence] {
			missing = append(missing, fmt.Sprintf("an answer to message %d (%s)", sequence, id))
		}
	}
	slices.Sort(missing)
	return missing
}

// outcome returns a ticket's latest, or the zero Outcome.
func (d *desk) outcome(id string) harness.Outcome {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.latest(id)
}
