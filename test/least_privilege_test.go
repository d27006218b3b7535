package test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// Every other test shows that each service has the rights that it needs: a refusal in any log fails it.
func TestLeastPrivilege(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	in := shop.Insider(t)
	const planner = "interlock.planner"
	mayNotPublish := func(t *testing.T, user string, subjects ...string) {
		t.Helper()
		for _, subject := range subjects {
			isDenied(t, shop, user, func(conn *nats.Conn) error { return conn.Publish(subject, nil) })
		}
	}

	t.Run("the planner can't read tickets", func(t *testing.T) {
		streams := []string{"INTERLOCK_RECORDS", "INTERLOCK_SAMPLES", "INTERLOCK_DEAD"}
		for _, q := range bus.Queues {
			streams = append(streams, q.Stream())
		}
		for _, s := range streams {
			mayNotPublish(t, planner, "$JS.API.STREAM.MSG.GET."+s, "$JS.API.DIRECT.GET."+s, "$JS.API.CONSUMER.MSG.NEXT."+s+".acme",
				"$JS.API.CONSUMER.CREATE."+s+".tap", "$JS.API.STREAM.SNAPSHOT."+s)
		}
		mayNotPublish(t, planner, bus.AuditLog, bus.Approvals, "$JS.API.STREAM.CREATE.MIRROR")
		for _, subject := range []string{">", "interlock.extract.acme", "interlock.audit.*", "interlock.record.>", "_INBOX.>", "_INBOX.extractor.>", bus.Remarks} {
			isDenied(t, shop, planner, func(conn *nats.Conn) error {
				_, err := conn.SubscribeSync(subject)
				return err
			})
		}
	})

	t.Run("a stage reaches only the next", func(t *testing.T) {
		mayNotPublish(t, "interlock.extractor", "interlock.sandbox.acme", "interlock.execute.acme", bus.Decisions, bus.Resume, "interlock.skill.acme.x")
		mayNotPublish(t, "interlock.console", "interlock.execute.acme", "$JS.API.STREAM.MSG.GET.INTERLOCK_RECORDS")
	})

	t.Run("only ops can change the bus", func(t *testing.T) {
		for _, key := range append([]string{seal.User("admin")}, seal.Services...) {
			mayNotPublish(t, "interlock."+key, "$JS.API.STREAM.PURGE.INTERLOCK_AUDIT", "$JS.API.STREAM.DELETE.INTERLOCK_HALT",
				"$JS.API.STREAM.UPDATE.INTERLOCK_RISK", "$JS.API.CONSUMER.CREATE.INTERLOCK_SKILLS.tap", bus.Reload)
		}
	})

	t.Run("what the server sends on a user's behalf moves no money", func(t *testing.T) {
		unchanged := shop.BackOffice().Snapshot(t)
		refund := park(t, shop, ana.Writes(chargedTwice))
		rogue := shop.Login(t, planner).Conn()

		// It stores what it likes in its own stream, and has the bus hand that, or an acknowledgement, to each victim.
		const own = "interlock.skill.acme.Bait.1"
		forged := in.Sign(t, seal.Planner, &pb.Decision{Approval: &pb.Approval{Id: refund.approval, Tenant: "acme"}, Approved: true})
		record := fmt.Sprintf("interlock.record.acme.TicketRecord.%x", sha256.Sum256([]byte("unused")))
		for _, victim := range []string{"interlock.execute.acme", "interlock.wake.acme", "interlock.result.acme", bus.Decisions, bus.Resume, bus.Reload, record} {
			harness.Check(t, rogue.PublishRequest(own, victim, forged))
			harness.Check(t, rogue.PublishRequest("$JS.API.STREAM.MSG.GET.INTERLOCK_SKILLS", victim, []byte(`{"last_by_subj":"`+own+`"}`)))
		}
		shop.AwaitEvent(t, func(e harness.Event) bool { return e.Facts["queue"] == "execute" }, "--incidents")

		// Nor do headers reach beyond its own message.
		for name, value := range map[string]string{"Nats-Rollup": "all", "Nats-Schedule": "@every 1s", "Nats-TTL": "1s"} {
			js := shop.Login(t, planner, nats.CustomInboxPrefix("_INBOX.planner"))
			header := nats.Header{name: {value}, "Nats-Schedule-Target": {"interlock.skill.acme.Bait.2"}}
			if _, err := js.PublishMsg(t.Context(), &nats.Msg{Subject: own, Header: header}); err == nil {
				t.Errorf("the header %s was taken", name)
			}
		}
		in.Drain(t)
		unchanged()
		refund.decide(t, "reject").Is(t, escalated("approval_rejected"))
	})
}
