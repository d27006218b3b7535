package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A Receipt names one published message. It stays good across restarts.
type Receipt struct {
	tenant string
	intake uint64
}

// Ask sends a ticket and returns its first outcome.
func (s *Shop) Ask(t testing.TB, ticket Ticket) Outcome {
	t.Helper()
	return s.First(t, s.Send(t, ticket))
}

// Send returns once the bus has a ticket.
func (s *Shop) Send(t testing.TB, ticket Ticket) Receipt {
	t.Helper()
	data, err := json.Marshal(ticket)
	Check(t, err)
	return s.SendRaw(t, ticket.Tenant, data, nil)
}

// SendRaw publishes any bytes as a tenant's ticket.
func (s *Shop) SendRaw(t testing.TB, tenant string, data []byte, header nats.Header) Receipt {
	t.Helper()
	ack, err := s.desk(t, tenant).js.PublishMsg(context.Background(), &nats.Msg{Subject: "interlock.tickets." + tenant, Header: header, Data: data})
	Check(t, err)
	return Receipt{tenant, ack.Sequence}
}

// Offer publishes bytes that the bus may refuse.
func (s *Shop) Offer(t testing.TB, tenant string, data []byte) (Receipt, error) {
	t.Helper()
	ack, err := s.desk(t, tenant).js.Publish(context.Background(), "interlock.tickets."+tenant, data)
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{tenant, ack.Sequence}, nil
}

// First waits for a message's first outcome.
func (s *Shop) First(t testing.TB, r Receipt) Outcome {
	t.Helper()
	return Lines[Outcome](t, string(s.FirstRaw(t, r).Data()))[0]
}

// FirstRaw is First without the decoding.
func (s *Shop) FirstRaw(t testing.TB, r Receipt) jetstream.Msg {
	t.Helper()
	d := s.desk(t, r.tenant)
	Await(t, fmt.Sprintf("an outcome of %+v", r), func() bool { return len(d.answers(r)) > 0 })
	return d.answers(r)[0]
}

// Final waits for a message's final outcome.
func (s *Shop) Final(t testing.TB, r Receipt) (last Outcome) {
	t.Helper()
	Await(t, fmt.Sprintf("the final outcome of %+v", r), func() bool {
		all := s.Outcomes(t, r)
		i := slices.IndexFunc(all, func(o Outcome) bool { return o.Final })
		if i >= 0 {
			last = all[i]
		}
		return i >= 0
	})
	return last
}

// Outcomes returns those of a message's outcomes that have arrived.
func (s *Shop) Outcomes(t testing.TB, r Receipt) (all []Outcome) {
	t.Helper()
	for _, msg := range s.desk(t, r.tenant).answers(r) {
		all = append(all, Lines[Outcome](t, string(msg.Data()))...)
	}
	return all
}

// Login connects a plain client to the bus, with a user's password from the folder.
func (s *Shop) Login(t testing.TB, user string, options ...nats.Option) jetstream.JetStream {
	t.Helper()
	password := strings.TrimSpace(s.Read(t, "secrets/bus/"+user+".password"))
	// Once this bus has stopped, its port may be anyone's.
	conn, err := nats.Connect(s.url, append(options, nats.UserInfo(user, password), nats.Timeout(Patience), nats.NoReconnect())...)
	Check(t, err)
	s.owner.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(Patience))
	Check(t, err)
	return js
}

// A desk is a tenant's ticket system. It reads every outcome from the start of the stream.
type desk struct {
	js jetstream.JetStream

	mu       sync.Mutex
	byIntake map[string][]jetstream.Msg
}

func (s *Shop) useBus(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.url, s.desks = url, map[string]*desk{}
}

func (s *Shop) desk(t testing.TB, tenant string) *desk {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.desks[tenant]; d != nil {
		return d
	}
	d := &desk{js: s.Login(t, tenant), byIntake: map[string][]jetstream.Msg{}}
	consumer, err := d.js.OrderedConsumer(context.Background(), "OUTCOMES_"+tenant, jetstream.OrderedConsumerConfig{})
	Check(t, err)
	consuming, err := consumer.Consume(d.file)
	Check(t, err)
	s.owner.Cleanup(consuming.Stop)
	s.desks[tenant] = d
	return d
}

func (d *desk) file(msg jetstream.Msg) {
	d.mu.Lock()
	defer d.mu.Unlock()
	intake := msg.Headers().Get("Interlock-Intake")
	d.byIntake[intake] = append(d.byIntake[intake], msg)
}

func (d *desk) answers(r Receipt) []jetstream.Msg {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.byIntake[strconv.FormatUint(r.intake, 10)])
}
