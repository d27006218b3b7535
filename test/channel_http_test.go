package test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

func (d *frontDesk) testHTTP(t *testing.T, replica string) {
	s := d.system

	t.Run("a ticket gets its outcome, and again under the same webhook id", func(t *testing.T) {
		ticket := d.send(t, ana.Writes(whereIs1001))
		s.outcome(t, ticket).Is(t, tracked)
		s.send(t, replica, ticket)
		first, again := s.await(t, outcomeEvent, ticket, 1), s.await(t, outcomeEvent, ticket, 2)
		ticket.Body = "Something else."
		reused := s.await(t, outcomeEvent, d.send(t, ticket), 3)
		if reused.Data.Is(t, want{Status: "rejected", Reason: "id_reused"}); again.id != first.id || reused.id == first.id {
			t.Errorf("the ids are %s, %s for the repeat and %s for the rejection", first.id, again.id, reused.id)
		}
	})

	t.Run("answers", func(t *testing.T) {
		good := marshal(t, bob.Writes("Where is my order?"))
		padded := func(size int) []byte { return append(bytes.Repeat([]byte(" "), size-len(good)), good...) }
		for name, c := range map[string]struct {
			post post
			want string
		}{
			"the old key":       {post{body: good, key: oldKey}, "202"},
			"another key":       {post{body: good, key: "a key that the tenant never had"}, "401 unsigned"},
			"too old":           {post{body: good, age: 6 * time.Minute}, "401 unsigned"},
			"from the future":   {post{body: good, age: -7 * time.Minute}, "401 unsigned"},
			"an unknown tenant": {post{body: good, tenant: "acne"}, "401 unsigned"},
			"broken JSON":       {post{body: good[1:]}, "400 malformed"},
			"no body":           {post{body: []byte(`{"id":7}`)}, "400 missing_body"},
			"a long body":       {post{body: marshal(t, ana.Writes(strings.Repeat("a", 256<<10+1)))}, "413 too_large"},
			"the largest":       {post{body: padded(1 << 20)}, "202"},
			"a byte larger":     {post{body: padded(1<<20 + 1)}, "413 too_large"},
		} {
			c.post.tenant = cmp.Or(c.post.tenant, "acme")
			if got := s.post(t, d.channels(), c.post); got != c.want {
				t.Errorf("%s: got %s, want %s", name, got, c.want)
			}
		}
	})

	t.Run("a failing conversation keeps its order, and delays no other", func(t *testing.T) {
		s.answerWith("failing", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		})
		var tickets []harness.Ticket
		for _, address := range []string{d.channels(), replica, d.channels()} {
			tickets = append(tickets, s.send(t, address, inConversation("failing", ana.Writes(whereIs1001))))
		}
		s.outcome(t, d.send(t, inConversation("healthy", ana.Writes(whereIs1001)))).Is(t, tracked)
		d.awaitReason(t, tickets[2].ID, "")
		harness.Await(t, "a second try", func() bool { return len(s.triesOf(outcomeEvent, tickets[0])) > 1 })
		s.answerWith("failing", nil)
		s.outcome(t, tickets[2]).Is(t, tracked)
		var order []string
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, try := range s.tries {
			if try.Data.ConversationID == "failing" {
				order = append(order, try.Data.TicketID+" "+try.id)
			}
		}
		if order = slices.Compact(order); !slices.EqualFunc(order, tickets, func(try string, t harness.Ticket) bool { return strings.HasPrefix(try, t.ID) }) {
			t.Errorf("the tries were %q, want those of %+v in turn, each with one id", order, tickets)
		}
	})

	t.Run("an agent's reply takes the conversation until it is handed back", func(t *testing.T) {
		d.send(t, harness.Ticket{Tenant: "acme", ID: "agent-1", ConversationID: "agent", FromAgent: true})
		s.outcome(t, d.send(t, inConversation("agent", ana.Writes(whereIs1001)))).Is(t, escalated("with_a_person"))
		back := inConversation("agent", ana.Writes("Where is my order?"))
		back.HandBack = true
		s.outcome(t, d.send(t, back)).Is(t, want{Status: "needs_info", Effects: reply})
	})

	t.Run("shadow mode returns the conversation", func(t *testing.T) {
		ticket := d.send(t, inConversation("shadow", lojaAna.Writes(whereIs1001)))
		s.outcome(t, ticket).Is(t, want{Status: "simulated"})
		if got := s.await(t, returnEvent, ticket, 1).Data.Reason; got != "shadow_mode" {
			t.Errorf("it was returned for the reason %q", got)
		}
	})

	t.Run("a full intake is not a 2xx", func(t *testing.T) {
		edge := d.Login(t, "interlock@loja")
		stream, err := edge.Stream(t.Context(), bus.TicketStream("loja"))
		harness.Check(t, err)
		settings := stream.CachedInfo().Config
		ticket := marshal(t, lojaAna.Writes(strings.Repeat("Onde está o meu pedido? ", 1000)))
		for _, c := range []struct {
			room int64
			want string
		}{{16 << 10, "429 intake_full"}, {settings.MaxBytes, "202"}} {
			settings.MaxBytes = c.room
			_, err = edge.UpdateStream(t.Context(), settings)
			harness.Check(t, err)
			if got := s.post(t, d.channels(), post{tenant: "loja", body: ticket}); got != c.want {
				t.Errorf("with room for %d bytes: got %s, want %s", c.room, got, c.want)
			}
		}
	})

	t.Run("a tenant that floods and never answers delays no other", func(t *testing.T) {
		hung := make(chan struct{})
		defer close(hung)
		var first harness.Ticket
		for i, answer := 0, "202"; answer != "429 too_fast"; i++ {
			if answer != "202" || i > 4*lojaTicketsPerMinute {
				t.Fatalf("request %d got %s", i, answer)
			}
			ticket := inConversation(fmt.Sprint("hung-", i), lojaAna.Writes(whereIs1001))
			s.answerWith(ticket.ConversationID, func(http.ResponseWriter, *http.Request) { <-hung })
			answer = s.post(t, d.channels(), post{tenant: "loja", body: marshal(t, ticket)})
			if i == 0 {
				first = ticket
			}
		}
		harness.Await(t, "a webhook to hang", func() bool { return len(s.triesOf(outcomeEvent, first)) > 0 })
		s.outcome(t, d.send(t, ana.Writes(whereIs1001))).Is(t, tracked)
		if tries := s.triesOf(outcomeEvent, first); len(tries) > 1 {
			t.Error("acme's outcome came only after loja's call had timed out")
		}
	})
}

func TestOpenAPIHasTheContractsFields(t *testing.T) {
	t.Parallel()
	schemas := loadOpenAPI(t).Components.Schemas
	for _, m := range []proto.Message{&pb.Ticket{}, &pb.Requester{}, &pb.Outcome{}, &pb.Effect{}, &pb.Draft{}, &pb.Question{}, &pb.Option{}} {
		message := m.ProtoReflect().Descriptor()
		var fields []string
		for i := range message.Fields().Len() {
			fields = append(fields, string(message.Fields().Get(i).Name()))
		}
		slices.Sort(fields)
		if described := slices.Sorted(maps.Keys(schemas[string(message.Name())].Value.Properties)); !slices.Equal(described, fields) {
			t.Errorf("%s has the fields %v, and the OpenAPI file describes %v", message.Name(), fields, described)
		}
	}
}
