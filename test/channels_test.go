package test

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/test/harness"
)

const channelsYAML = `
channels:
  http:
    url: %s/events
    secrets: [env:NEW_KEY, env:OLD_KEY]
    tickets_per_minute: %d
  chatwoot:
    url: %s
    account: %d
    secrets: [env:CHATWOOT_SECRET]
    token: env:CHATWOOT_TOKEN
    identity_secrets: [env:IDENTITY_SECRET]
    teams: { legal: 4 }
`

// A skill that repeats a customer's words, as an operator may allow one to.
const quotingSkill = `
name: say_welcome
intent: thanks
steps:
  - tool: add_ticket_note
    note: "{{ ticket.text }}"
  - tool: send_ticket_reply
    reply: { en: "You're welcome!", pt: "De nada!" }
`

const lojaTicketsPerMinute = 12

// A frontDesk is a shop whose tenants both have both channels. Acme is live, and loja only simulates.
type frontDesk struct {
	*harness.Shop
	system     *ticketSystem
	acme, loja *chatwoot
	// address is that of the ingest that `up` runs.
	address atomic.Value
}

func (d *frontDesk) channels() string { return d.address.Load().(string) }

func (d *frontDesk) send(t *testing.T, ticket harness.Ticket) harness.Ticket {
	t.Helper()
	return d.system.send(t, d.channels(), ticket)
}

func newFrontDesk(t *testing.T) *frontDesk {
	d := &frontDesk{system: newTicketSystem(t)}
	d.acme = newChatwoot(t, 1, func() string { return d.channels() + "/v1/tenants/acme/chatwoot" })
	d.loja = newChatwoot(t, 2, func() string { return d.channels() + "/v1/tenants/loja/chatwoot" })
	d.Shop = harness.NewShop(t) // last, so that it stops first
	d.Append(t, "tenants/acme/tenant.yaml", fmt.Sprintf(channelsYAML, d.system.URL, 1000, d.acme.URL, 1))
	d.Append(t, "tenants/loja/tenant.yaml", fmt.Sprintf(channelsYAML, d.system.URL, lojaTicketsPerMinute, d.loja.URL, 2)+"shadow: { note: true }\n")
	d.Edit(t, "tenants/loja/tenant.yaml", "mode: live", "mode: shadow")
	d.Write(t, "tenants/acme/skills/quoting.yaml", quotingSkill)
	return d
}

var listening = regexp.MustCompile(`"channels are listening".*"address":"([^"]+)"`)

// nthAddress waits until a process and its children have opened n listeners, and returns the last.
func nthAddress(t *testing.T, p *harness.Process, n int) string {
	t.Helper()
	var found [][]string
	harness.Await(t, "the channels to listen", func() bool {
		found = listening.FindAllStringSubmatch(p.Logs(), -1)
		return len(found) >= n
	})
	return "http://" + found[n-1][1]
}

func inConversation(id string, ticket harness.Ticket) harness.Ticket {
	ticket.ConversationID = id
	return ticket
}

const whereIs1001 = "Where is order 1001?"

func TestChannels(t *testing.T) {
	t.Parallel()
	d := newFrontDesk(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	defer taken.Close()
	d.Append(t, "interlock.yaml", "\nchannels:\n  listen: "+taken.Addr().String()+"\n")

	viaCommand := ana.Writes(whereIs1001)
	t.Run("a command needs neither the port nor the secrets", func(t *testing.T) {
		file := d.Write(t, "one.jsonl", string(marshal(t, viaCommand)))
		harness.Rows[harness.Outcome](t, d.Shop, "run", file, "--tenant", "acme")[0].Is(t, tracked)
	})

	d.Edit(t, "interlock.yaml", taken.Addr().String(), "127.0.0.1:0")
	up := d.start(t, taken.Addr().String())
	replica := d.Serve(t, "ingest")[0]
	t.Run("together", func(t *testing.T) {
		t.Run("http", func(t *testing.T) { t.Parallel(); d.testHTTP(t, nthAddress(t, replica, 1)) })
		t.Run("chatwoot", func(t *testing.T) { t.Parallel(); d.testChatwoot(t) })
	})
	t.Run("a halt strands nobody", d.testHalt)

	t.Run("a yes answers only a question that the helpdesk has taken", func(t *testing.T) {
		unchanged := d.BackOffice().Snapshot(t)
		chat := d.acme.start("c1")
		var tried atomic.Bool
		answered := make(chan struct{})
		chat.answerRepliesWith(func(w http.ResponseWriter, _ *http.Request, _ func()) {
			tried.Store(true)
			<-answered
			w.WriteHeader(http.StatusTooManyRequests)
		})
		chat.customerWrites(t, cancel1003)
		harness.Await(t, "a try at the question", tried.Load)
		early := chat.customerWrites(t, "ok")
		close(answered)
		d.awaitReason(t, chat.ticketID(early), "question")
		unchanged()

		chat.answerRepliesWith(nil)
		chat.is(t, "pending", "yes or no", "yes or no")
		chat.customerWrites(t, "yes")
		chat.is(t, "pending", "yes or no", "yes or no", "We have cancelled order 1003")
	})

	t.Run("a crash in the middle of a reply doesn't repeat it", func(t *testing.T) {
		replica.Stop(t)
		in, chat, stored := d.Insider(t), d.acme.start("c1"), make(chan struct{}, 2)
		victim := in.Instance(t, "ingest")
		chat.answerRepliesWith(func(_ http.ResponseWriter, r *http.Request, store func()) {
			store()
			stored <- struct{}{}
			<-r.Context().Done()
		})
		chat.customerWrites(t, whereIs1001)
		harness.Await(t, "the reply", func() bool { return len(stored) > 0 })
		in.Kill(t, victim)
		d.address.Store(nthAddress(t, up, 2))
		harness.Contains(t, chat.awaitNote(t, "may not have reached the customer"), "TRK-ACME-1")
		chat.is(t, "open", "TRK-ACME-1")
	})

	t.Run("a ticket that came by no channel is answered by none", func(t *testing.T) {
		if tries := d.system.triesOf(outcomeEvent, viaCommand); len(tries) > 0 {
			t.Errorf("the webhook got %+v", tries)
		}
	})
}

// start runs `up`, and sees that no ingest starts without its secrets or on a port that is taken.
func (d *frontDesk) start(t *testing.T, takenPort string) *harness.Process {
	t.Helper()
	key := func(raw string) string { return "whsec_" + base64.StdEncoding.EncodeToString([]byte(raw)) }
	d.Env = []string{
		"NEW_KEY=" + key(newSecret), "OLD_KEY=" + key(oldKey),
		"CHATWOOT_SECRET=" + chatwootSecret, "CHATWOOT_TOKEN=" + chatwootToken, "IDENTITY_SECRET=" + identitySecret,
	}
	up := d.Up(t)
	d.address.Store(nthAddress(t, up, 1))
	d.Refuses(t, []string{"serve", "ingest", "--channels", takenPort}, "set another address")
	d.Env = append(d.Env, "OLD_KEY="+key("short"))
	d.Refuses(t, []string{"serve", "ingest"}, "channels.http: the secret env:OLD_KEY must be at least 24 bytes")
	d.Env[len(d.Env)-1] = "IDENTITY_SECRET=short"
	d.Refuses(t, []string{"serve", "ingest"}, "channels.chatwoot: the secret env:IDENTITY_SECRET must be at least 32 bytes")
	d.Env = d.Env[:len(d.Env)-1]
	return up
}

func (d *frontDesk) testHalt(t *testing.T) {
	answered, parked, delayed, late := d.acme.start("c1"), d.acme.start("c1"), d.acme.start("c1"), d.acme.start("c1")
	answered.customerWrites(t, whereIs1001)
	parked.customerWrites(t, "I was charged twice for order 1002.")
	var tried atomic.Bool
	delayed.answerRepliesWith(func(w http.ResponseWriter, _ *http.Request, _ func()) {
		tried.Store(true)
		w.WriteHeader(http.StatusTooManyRequests)
	})
	delayed.customerWrites(t, whereIs1001)
	late.agentWrites(t, false)
	late.awaitNote(t, "human agent")
	late.set("pending")
	answered.is(t, "pending", "TRK-ACME-1")
	parked.is(t, "pending", "supervisor's approval")
	harness.Await(t, "a try at the delayed reply", tried.Load)
	d.awaitWaiting(t, 2)

	d.Run(t, "halt")
	delayed.answerRepliesWith(nil)
	handedBack := late.customerWrites(t, "Please cancel order 1003.")
	overHTTP := d.send(t, inConversation("halted", ana.Writes(whereIs1001)))
	for _, chat := range []*visit{parked, delayed, late} {
		chat.awaitNote(t, "Interlock is halted")
	}
	if got := d.system.await(t, returnEvent, overHTTP, 1).Data; got.Reason != "halted" || got.ConversationID != "halted" {
		t.Errorf("got the return %+v", got)
	}
	delayed.is(t, "open")
	late.is(t, "open")

	d.Run(t, "resume")
	d.system.outcome(t, overHTTP).Is(t, escalated("with_a_person"))
	harness.Contains(t, delayed.awaitNote(t, "Not sent:"), "TRK-ACME-1")
	parked.awaitNote(t, "A person has this conversation")
	d.awaitReason(t, late.ticketID(handedBack), "with_a_person")
	d.BackOffice().Has(t, "0", `SELECT count(*) FROM orders WHERE cancel_reason = 'customer'`)
	if approvals := harness.Rows[object](t, d.Shop, "approvals", "list"); len(approvals) > 0 {
		t.Errorf("a plan still waits in a conversation that people have: %v", approvals)
	}
	answered.is(t, "pending", "TRK-ACME-1")
	parked.is(t, "open", "supervisor's approval")
	delayed.is(t, "open")
	late.is(t, "open")
}

// awaitWaiting waits until acme's bot counts just n tickets as not yet answered.
func (d *frontDesk) awaitWaiting(t *testing.T, n int) {
	t.Helper()
	stream, err := d.Login(t, "interlock@acme").Stream(t.Context(), "CHANNELS_acme")
	harness.Check(t, err)
	harness.Await(t, fmt.Sprint(n, " tickets to wait"), func() bool {
		info, err := stream.Info(t.Context(), jetstream.WithSubjectFilter(bus.Waiting.Subject("chatwoot", "*")))
		harness.Check(t, err)
		return len(info.State.Subjects) == n
	})
}

// awaitReason waits until the audit log has a ticket's outcome, which must have a reason.
func (d *frontDesk) awaitReason(t *testing.T, ticket, reason string) {
	t.Helper()
	if e := d.AwaitEvent(t, func(e harness.Event) bool { return e.TicketID == ticket && e.Kind == "outcome" }); e.Reason != reason {
		t.Fatalf("%s ended with %+v, want the reason %s", ticket, e, reason)
	}
}
