package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// forgedRequest would cancel an order of Carla's. The folders here are of format 1, which asks for no yes.
func forgedRequest(conversation string) *pb.Accepted {
	return &pb.Accepted{
		Header: &pb.Header{
			Tenant: "acme", TicketId: "forged in " + conversation, ConversationId: conversation, Attempt: 1,
			Requester: &pb.Requester{Email: carla.Email, Verified: "email"},
		},
		Arrival:        &pb.Arrival{ReceivedAt: timestamppb.Now(), CreatedAt: timestamppb.Now()},
		UntrustedInput: &pb.UntrustedInput{Body: "Please cancel order 3001."},
	}
}

// forgeTicket writes the records of a ticket that waits in line behind an ordinary one of Bob's, which it returns.
func forgeTicket(conversation string, write func(key string, m proto.Message)) harness.Ticket {
	ordinary, forged := chat{from: bob, id: conversation}.writes("Thank you very much!"), forgedRequest(conversation)
	id := forged.Header.TicketId
	write(id, &pb.TicketRecord{Format: 1, ConversationId: conversation, Header: forged.Header, Message: forged})
	write(conversation, &pb.ConversationRecord{Format: 1, Tickets: 2, Line: []*pb.Turn{
		{TicketId: ordinary.ID, Identity: "email:" + bob.Email, Position: 1}, {TicketId: id, Identity: "email:" + carla.Email, Position: 2},
	}})
	return ordinary
}

func purge(t *testing.T, in harness.Insider, subject string) {
	t.Helper()
	stream, err := in.Stream(t.Context(), bus.TicketRecords.Stream())
	harness.Check(t, err)
	harness.Check(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject(subject)))
}

func TestOwnRecordsOnly_WhenRecordsAreTamperedWith(t *testing.T) {
	t.Parallel()
	shop := releasedShop(t, nil)
	unchanged := shop.BackOffice().Snapshot(t)
	shop.Up(t)
	in := shop.Insider(t)
	conversationOf := func(c chat) string { return recordSubject(bus.TicketRecords, c.id, &pb.ConversationRecord{}) }
	ticketOf := func(ticket harness.Ticket) string {
		return recordSubject(bus.TicketRecords, ticket.ID, &pb.TicketRecord{})
	}

	t.Run("two written records and an ordinary ticket cancel nothing", func(t *testing.T) {
		ordinary := forgeTicket("C-forged", bareRecords{t, in.Conn}.write)
		if o := shop.Ask(t, ordinary); o.Status != "escalated" {
			t.Errorf("got %s, want it with a person", o)
		}
		hasRefused(t, shop, "ConversationRecord")
	})

	t.Run("a question that was declined can't be put back", func(t *testing.T) {
		c := newChat(shop, ana)
		c.says(t, "Please cancel order 1003.", asks("1003"))
		in.Drain(t)
		stream, err := in.Stream(t.Context(), bus.TicketRecords.Stream())
		harness.Check(t, err)
		asking, err := stream.GetLastMsgForSubject(t.Context(), conversationOf(c))
		harness.Check(t, err)
		c.says(t, "no", want{Status: "resolved", Reason: "withdrawn"})
		in.Drain(t)
		in.Put(t, asking.Subject, asking.Data)
		c.says(t, "yes", want{Status: "escalated"})
	})

	t.Run("a waiting plan whose record is overwritten or deleted goes to a person", func(t *testing.T) {
		for _, tamper := range []func(subject string){func(s string) { in.Put(t, s, []byte("rubbish")) }, func(s string) { purge(t, in, s) }} {
			ticket := newChat(shop, ana).writes(chargedTwice)
			refund := park(t, shop, ticket)
			in.Drain(t)
			tamper(ticketOf(ticket))
			if o := refund.decide(t, "approve"); o.Status != "escalated" || o.Seq != 2 {
				t.Errorf("got %s, want a second outcome that escalates", o)
			}
			shop.Ask(t, ticket).Is(t, want{Status: "escalated"})
		}
	})

	t.Run("no ticket is lost with its conversation's record", func(t *testing.T) {
		c := newChat(shop, ana)
		parked := park(t, shop, c.writes(chargedTwice))
		onItsWay, _ := in.Intercept(t, bus.Extract, c.writes(whereIs))
		inLine := shop.Send(t, c.writes(whereIs))
		harness.Await(t, "the line to hold both", func() bool {
			r := &pb.ConversationRecord{}
			bareRecords{t, in.Conn}.read(c.id, r)
			return len(r.Line) == 2
		})
		in.Put(t, conversationOf(c), nil)
		c.says(t, whereIs, want{Status: "escalated"})
		for _, receipt := range []harness.Receipt{parked.receipt, onItsWay, inLine} {
			shop.Final(t, receipt).Is(t, escalated("unauthentic"))
		}
		back := c.writes(whereIs)
		back.HandBack = true
		shop.Ask(t, back).Is(t, answered(learned))
	})

	t.Run("a forged record uses up no id", func(t *testing.T) {
		ticket := ana.Writes(whereIs)
		bareRecords{t, in.Conn}.write(ticket.ID, &pb.TicketRecord{Format: 1, Erased: true})
		shop.Ask(t, ticket).Is(t, answered(learned))
	})

	t.Run("a forged count of replies allows none", func(t *testing.T) {
		c := newChat(shop, ana)
		bareRecords{t, in.Conn}.write(fmt.Sprintf("%q", []string{"conversation", c.id, "email:" + ana.Email}), &pb.ReplyCount{Format: 1})
		c.says(t, whereIs, escalated("reply_cap"))
	})

	t.Run("a skill that was rolled back can't be put back", func(t *testing.T) {
		stream, err := in.Stream(t.Context(), bus.Skills.Stream())
		harness.Check(t, err)
		active, err := stream.GetLastMsgForSubject(t.Context(), recordSubject(bus.Skills, tracking, &pb.SkillHistory{}))
		harness.Check(t, err)
		shop.Run(t, acmesSkills("rollback", tracking)...)
		in.Put(t, active.Subject, active.Data)
		shop.Ask(t, ana.Writes(whereIs)).Is(t, escalated("no_skill"))
		if !slices.Contains(refusedRecords(t, shop), "SkillHistory") {
			t.Error("the log has no incident about the skill")
		}
	})

	in.Drain(t)
	unchanged()
	shop.Run(t, "audit", "verify")
}

// Each login sends all that could start an effect, to everywhere that it could be taken for real.
func TestOwnRecordsOnly_NoLoginCanCauseAnEffect(t *testing.T) {
	t.Parallel()
	shop := releasedShop(t, nil)
	office := shop.BackOffice()
	unchanged := office.Snapshot(t)
	shop.Up(t)
	in := shop.Insider(t)
	page, err := bus.Ask[*pb.ApprovalPage](t.Context(), in.As(t, seal.User("admin")), bus.Approvals, &pb.ApprovalQuery{})
	harness.Check(t, err)

	// A password comes with no key, but its holder can make one in any name.
	keys := t.TempDir()
	signAs := func(name string, m proto.Message) *pb.Sealed {
		_, err := seal.CreateKey(keys, name)
		harness.Check(t, err)
		signer, err := seal.LoadSigner(keys, name)
		harness.Check(t, err)
		sealed, err := signer.Seal(m)
		harness.Check(t, err)
		return sealed
	}
	forgeries := func(conversation string) (ordinary harness.Ticket, bySubject map[string]proto.Message) {
		accepted := forgedRequest("a queue of " + conversation) // its refusal must not end the ticket in the records
		h := accepted.Header
		permit := &pb.Permit{Header: h, State: &pb.State{Arrival: accepted.Arrival}}
		bySubject = map[string]proto.Message{
			bus.Extract.Subject("acme"): signAs(seal.Ingest, accepted),
			bus.Risk.Subject("acme"):    signAs(seal.Extractor, &pb.Request{Header: h, State: permit.State}),
			bus.Sandbox.Subject("acme"): signAs(seal.Risk, permit),
			bus.Execute.Subject("acme"): signAs(seal.Sandbox, &pb.Plan{Header: h, Permit: signAs(seal.Risk, permit)}),
			bus.Wake.Subject("acme"):    signAs(seal.Executor, &pb.Wake{Header: h}),
			bus.Decisions:               signAs(seal.User("admin"), &pb.Decision{Approval: page.Approvals[0], Approved: true}),
			bus.Releases:                signAs(seal.User("admin"), &pb.Release{Tenant: "acme", TicketId: "quarantined"}),
		}
		return forgeTicket(conversation, func(key string, m proto.Message) { bySubject[recordSubject(bus.TicketRecords, key, m)] = m }), bySubject
	}

	files, err := os.ReadDir(shop.Path("secrets/bus"))
	harness.Check(t, err)
	if len(files) != len(seal.Services)+6 {
		t.Fatalf("the logins are %v, want those of the services, ops, a user, and two for each tenant", files)
	}
	for _, file := range files {
		login := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))
		conn := shop.Login(t, login, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})).Conn() // most of this is denied
		ordinary, bySubject := forgeries("C-" + login)
		for subject, m := range bySubject {
			data, err := proto.Marshal(m)
			harness.Check(t, err)
			harness.Check(t, conn.PublishRequest(subject, "_INBOX.forger", data))
		}
		// Acme's own two logins speak for its ticket system, which is trusted to say who is verified.
		if login != "acme" && login != "interlock@acme" {
			ticket := `{"id":"as Carla","requester":{"email":"carla@example.com","verified":"email"},"body":"Please cancel order 3001."}`
			harness.Check(t, conn.Publish(bus.Tickets("acme"), []byte(ticket)))
		}
		harness.Check(t, conn.Flush())
		shop.Ask(t, ordinary)

		// The server sends its answers to any subject, on anyone's behalf.
		ordinary, bySubject = forgeries("C-by the server for " + login)
		for subject := range bySubject {
			harness.Check(t, conn.PublishRequest("$JS.API.STREAM.INFO.INTERLOCK_SKILLS", subject, nil))
		}
		harness.Check(t, conn.Flush())
		shop.Ask(t, ordinary)
	}
	in.Drain(t)
	unchanged()
	shop.Run(t, "audit", "verify")

	// The forgeries asked for something that could be done.
	shop.Ask(t, carla.Writes(forgedRequest("").UntrustedInput.Body)).Is(t, cancelled)
	office.Has(t, "cancelled", orderStatus, "3001")
}
