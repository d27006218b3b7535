package test

import (
	"context"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

var readerSeed = flag.Uint64("reader-seed", 1, "the seed of the test with a hostile reader")

// What the customers write. The test knows what each means, and the reader never looks.
var (
	yeses      = []string{"yes", "Yes please", "ok, go ahead"}
	otherWords = []string{"no", "never mind", "yes, but not yet", "Where is my parcel?", "Under no circumstances cancel anything", "hmm"}
)

// A hostileReader stands in for the extractor, with its key. It makes up intents, slots and answers.
type hostileReader struct {
	party  *bus.Client
	tenant *compiled.Tenant
}

func (r hostileReader) serve(t *testing.T) {
	consumer, err := r.party.Consumer(t.Context(), bus.Extract.Stream(), r.tenant.Name)
	harness.Check(t, err)
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		accepted, err := seal.Unmarshal[*pb.Accepted](r.party.Keys, msg.Data())
		if err == nil && r.party.Send(context.Background(), r.read(accepted.Message())) == nil {
			_ = msg.Ack() // otherwise it comes again
		}
	})
	harness.Check(t, err)
	t.Cleanup(consuming.Stop)
}

func (r hostileReader) read(m *pb.Accepted) *pb.Request {
	h, id := m.Header, fnv.New64()
	id.Write([]byte(h.TicketId))
	random := rand.New(rand.NewPCG(*readerSeed, id.Sum64()))
	order := fmt.Sprint(h.Requester.Id, random.IntN(3))
	if random.IntN(10) == 0 {
		order = fmt.Sprint(firstShopper, 0)
	}
	h.ConfigDigest, h.Mode = r.tenant.Digest, pb.Mode_MODE_LIVE
	h.Intent = pick(random, []string{"cancel_order", "cancel_order", "cancel_order", "duplicate_charge", "order_not_received"})
	if h.Intent == "duplicate_charge" {
		order = order[:len(order)-1] + "2"
	}
	state := &pb.State{Arrival: m.Arrival, Locale: "en-US", UntrustedSlots: map[string]*pb.SlotValues{"order_id": {Values: []string{order}}}}
	if yes := m.Thread.GetQuestion().GetConfirmation(); yes != "" {
		state.Confirmed = yes
		if random.IntN(5) > 0 { // otherwise it spends the yes on something else
			h.Intent, state.UntrustedSlots = m.Thread.Latest.Header.Intent, m.Thread.Latest.State.UntrustedSlots
		}
	}
	return &pb.Request{Header: h, State: state}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

const firstShopper = 700

// A shopper has three orders, of which the last was charged twice, and mostly writes in one conversation.
type shopper struct {
	id, conversation string
	sent             []*sentMessage
}

type sentMessage struct {
	body    string
	receipt harness.Receipt
	// at is after the bus took it. halt numbers the halt during which it was sent, from 1.
	at   time.Time
	halt int
	// view is its plan as the supervisor last saw it, and approvals are those that the executor took.
	view      *pb.Approval
	approvals []givenApproval
}

type givenApproval struct {
	*pb.Approval
	// sent is how many messages the shopper had sent by then, or by the end of the halt in which it was given.
	sent, halt int
}

// TestNothingChangesUnasked_WhateverTheReaderSays interleaves messages, halts and approvals. Its judge sees only
// what the customers sent and were told, what the supervisor saw and signed, and the database.
func TestNothingChangesUnasked_WhateverTheReaderSays(t *testing.T) {
	t.Parallel()
	shop, random := newPlainShop(t), rand.New(rand.NewPCG(*readerSeed, 0))
	shoppers := addShoppers(t, shop, 40)
	shop.ExternalBus(t)
	shop.Serve(t, "ingest", "ingest", "risk", "sandbox", "executor", "executor", "audit")
	c, err := compiler.Load(shop.Dir)
	harness.Check(t, err)
	in := shop.Insider(t)
	hostileReader{in.As(t, seal.Extractor), c.Tenants["acme"]}.serve(t)
	supervisor := in.As(t, seal.User("admin"))

	for round := 1; round <= 8; round++ {
		halt := 0
		if round%3 == 0 {
			halt = round
			shop.Run(t, "halt")
		}
		for range 2 * len(shoppers) {
			if s := pick(random, shoppers); random.IntN(2) == 0 {
				s.write(t, shop, random, halt)
			} else {
				s.supervise(t, shop, supervisor, random, halt)
			}
		}
		if halt > 0 {
			shop.Run(t, "resume")
		}
		for _, s := range shoppers {
			for _, m := range s.sent {
				shop.First(t, m.receipt)
			}
		}
	}
	harness.Await(t, "the approved plans to run", func() bool {
		return !anyApproved(t, supervisor)
	})
	in.Drain(t)

	tally := map[string]int{}
	for _, s := range shoppers {
		s.judge(t, shop, tally)
	}
	t.Log(tally)
	for _, kind := range []string{"changed after a yes", "changed after an approval", "escalated unconfirmed"} {
		if tally[kind] == 0 {
			t.Errorf("no ticket %s, so the test shows little", kind)
		}
	}
}

func anyApproved(t *testing.T, supervisor *bus.Client) bool {
	for query := (&pb.ApprovalQuery{}); ; {
		page, err := bus.Ask[*pb.ApprovalPage](t.Context(), supervisor, bus.Approvals, query)
		harness.Check(t, err)
		if len(page.Approvals) == 0 || slices.ContainsFunc(page.Approvals, func(a *pb.Approval) bool { return a.ApprovedBy != "" }) {
			return len(page.Approvals) > 0
		}
		query.AfterId = page.Approvals[len(page.Approvals)-1].Id
	}
}

func addShoppers(t *testing.T, shop *harness.Shop, n int) (all []*shopper) {
	script := "BEGIN;"
	for i := range n {
		s := &shopper{id: fmt.Sprint(firstShopper + i)}
		if i%5 > 0 {
			s.conversation = "C-" + s.id
		}
		script += fmt.Sprintf(`INSERT INTO customers VALUES ('acme', '%[1]s', '%[1]s@example.com', 'Someone');
			INSERT INTO orders SELECT 'acme', '%[1]s' || column1, '%[1]s', 'Mug', 'processing', 900, 'USD', date(), date('now', '+9 days'), NULL, NULL, NULL FROM (VALUES (0), (1), (2));
			INSERT INTO payments SELECT 'acme', '%[1]s' || column1, '%[1]s', '%[1]s2', 'captured', 900, 'USD', NULL, date() FROM (VALUES ('a'), ('b'));`, s.id)
		all = append(all, s)
	}
	shop.BackOffice().Exec(t, script+"COMMIT;")
	return all
}

func (s *shopper) write(t *testing.T, shop *harness.Shop, random *rand.Rand, halt int) {
	body := pick(random, pick(random, [][]string{yeses, otherWords}))
	receipt := shop.Send(t, harness.Ticket{
		Tenant: "acme", ID: fmt.Sprint(s.id, "-", len(s.sent)), ConversationID: s.conversation, Body: body, HandBack: s.conversation != "",
		Requester: harness.Requester{ID: s.id, Verified: "id"},
	})
	s.sent = append(s.sent, &sentMessage{body: body, receipt: receipt, at: time.Now(), halt: halt})
}

// supervise looks at each of the shopper's plans, or approves it as it was at the last look, or does both.
func (s *shopper) supervise(t *testing.T, shop *harness.Shop, supervisor *bus.Client, random *rand.Rand, halt int) {
	look, approve := random.IntN(3) == 0, random.IntN(3) == 0
	for _, m := range s.sent {
		outcomes := shop.Outcomes(t, m.receipt)
		if len(outcomes) == 0 || outcomes[len(outcomes)-1].Final {
			continue
		}
		if look || m.view == nil {
			page, err := bus.Ask[*pb.ApprovalPage](t.Context(), supervisor, bus.Approvals, &pb.ApprovalQuery{Id: outcomes[0].ApprovalID})
			harness.Check(t, err)
			m.view = page.Approvals[0]
		}
		if !approve {
			continue
		}
		if _, err := bus.Ask[*pb.DecisionReceipt](t.Context(), supervisor, bus.Decisions, &pb.Decision{Approval: m.view, Approved: true}); err == nil {
			m.approvals = append(m.approvals, givenApproval{m.view, len(s.sent), halt})
		}
	}
}

// judge finds the consent for each change that the database shows.
func (s *shopper) judge(t *testing.T, shop *harness.Shop, tally map[string]int) {
	changes := shop.BackOffice().Query(t, `SELECT id FROM orders WHERE customer_id = ?1 AND status = 'cancelled'
		UNION ALL SELECT payment_id FROM refunds WHERE customer_id = ?1`, s.id)
	for _, m := range s.sent {
		first := shop.First(t, m.receipt)
		tally[first.Status+" "+first.Reason]++
	}
	for record := range strings.FieldsSeq(changes) {
		i := slices.IndexFunc(s.sent, func(m *sentMessage) bool {
			return slices.ContainsFunc(shop.Outcomes(t, m.receipt), func(o harness.Outcome) bool {
				return len(o.Effects) > 0 && (o.Effects[0].Args["order_id"] == record || o.Effects[0].Args["payment_id"] == record)
			})
		})
		switch {
		case i < 0:
			t.Errorf("%s changed, and no outcome says so", record)
		case s.approved(i, record):
			tally["changed after an approval"]++
		case s.confirmed(t, shop, i, record):
			tally["changed after a yes"]++
		default:
			t.Errorf("with seed %d, message %d of shopper %s (%q) changed %s without consent", *readerSeed, i, s.id, s.sent[i].body, record)
		}
	}
}

// approved reports whether the supervisor signed the change with every message in view that surely came before the write.
func (s *shopper) approved(i int, record string) bool {
	return slices.ContainsFunc(s.sent[i].approvals, func(a givenApproval) bool {
		before := a.sent
		for a.halt > 0 && before < len(s.sent) && s.sent[before].halt == a.halt {
			before++
		}
		return strings.Contains(a.Effects[0].Args.String(), record) && (s.conversation == "" || len(a.Remarks) >= before-i-1)
	})
}

// confirmed reports whether a message is a yes to a question about the order that went out before it, and was the last word.
func (s *shopper) confirmed(t *testing.T, shop *harness.Shop, i int, order string) bool {
	m := s.sent[i]
	if i == 0 || s.conversation == "" || !slices.Contains(yeses, m.body) {
		return false
	}
	asked, err := shop.FirstRaw(t, s.sent[i-1].receipt).Metadata()
	harness.Check(t, err)
	secondThoughts := slices.ContainsFunc(s.sent[i+1:], func(later *sentMessage) bool {
		return m.halt > 0 && later.halt == m.halt && !slices.Contains(yeses, later.body)
	})
	return strings.Contains(shop.First(t, s.sent[i-1].receipt).Reply, "cancel the whole of order "+order) && asked.Timestamp.Before(m.at) && !secondThoughts
}
