package test

import (
	"archive/zip"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// releasedShop unpacks the folder that the first release wrote; testdata/release1/make.sh says what is in it.
// It moves each conversation's last activity to now, since a question lapses after 7 days, and then calls tamper.
func releasedShop(t *testing.T, tamper func(bareRecords)) *harness.Shop {
	t.Helper()
	archive, err := zip.OpenReader("testdata/release1/folder.zip")
	harness.Check(t, err)
	defer archive.Close()
	shop := harness.Folder(t, t.TempDir())
	harness.Check(t, os.CopyFS(shop.Dir, archive))

	c, err := settings.Load(shop.Dir)
	harness.Check(t, err)
	c.Bus.Listen = settings.AnyPort
	embedded, err := busserver.Start(c, slog.Default())
	harness.Check(t, err)
	defer embedded.Stop()
	ops, err := bus.ConnectCore(c.BusOptions(), seal.Ops)
	harness.Check(t, err)
	defer ops.Close()
	records := bareRecords{t, ops}
	for _, id := range []string{"C-refund", "C-confirm", "C-slot", "C-agent"} {
		records.editConversation(id, func(r *pb.ConversationRecord) {
			if r.TakenAt != nil {
				r.TakenAt = timestamppb.Now()
			}
			for _, thread := range r.Threads {
				thread.UpdatedAt = timestamppb.Now()
			}
		})
	}
	if tamper != nil {
		tamper(records)
	}
	return shop
}

// bareRecords reads and writes acme's records with a bus password and no key.
type bareRecords struct {
	t    *testing.T
	conn bus.Conn
}

func recordSubject(store bus.RecordStream, key string, m proto.Message) string {
	return fmt.Sprintf("%sacme.%s.%s", store.Subjects(), proto.MessageName(m).Name(), records.KeyDigest(key))
}

func (b bareRecords) read(key string, m proto.Message) {
	b.t.Helper()
	stream, err := b.conn.Stream(b.t.Context(), bus.TicketRecords.Stream())
	harness.Check(b.t, err)
	msg, err := stream.GetLastMsgForSubject(b.t.Context(), recordSubject(bus.TicketRecords, key, m))
	harness.Check(b.t, err)
	records.Unverified(msg.Data, m)
}

func (b bareRecords) write(key string, m proto.Message) {
	b.t.Helper()
	data, err := proto.Marshal(m)
	harness.Check(b.t, err)
	_, err = b.conn.Publish(b.t.Context(), recordSubject(bus.TicketRecords, key, m), data)
	harness.Check(b.t, err)
}

func (b bareRecords) editTicket(id string, edit func(*pb.TicketRecord)) {
	r := &pb.TicketRecord{}
	b.read(id, r)
	edit(r)
	b.write(id, r)
}

func (b bareRecords) editConversation(id string, edit func(*pb.ConversationRecord)) {
	r := &pb.ConversationRecord{}
	b.read(id, r)
	edit(r)
	b.write(id, r)
}

// released returns a ticket that the first release has had.
func released(c chat, id, body string) harness.Ticket {
	ticket := c.writes(body)
	ticket.ID = id
	return ticket
}

func refusedRecords(t *testing.T, shop *harness.Shop) (kinds []string) {
	t.Helper()
	for _, e := range shop.Events(t, "--incidents", "--kind", "record_refused") {
		kinds = append(kinds, e.Facts["record"])
	}
	slices.Sort(kinds)
	return kinds
}

func hasRefused(t *testing.T, shop *harness.Shop, kinds ...string) {
	t.Helper()
	if got := refusedRecords(t, shop); !slices.Equal(got, kinds) {
		t.Errorf("the log has refused the records %v, want %v", got, kinds)
	}
}

func awaitOutcome(t *testing.T, shop *harness.Shop, id, status, reason string) {
	t.Helper()
	shop.AwaitEvent(t, func(e harness.Event) bool {
		return e.TicketID == id && e.Facts["status"] == status && e.Reason == reason
	}, "--kind", "outcome")
}

const (
	orderStatus = `SELECT status FROM orders WHERE tenant_id = 'acme' AND id = ?`
	learned     = "Learned: "
)

func TestUpgrade_DataOfTheFirstReleaseGoesOnWorking(t *testing.T) {
	t.Parallel()
	shop := releasedShop(t, nil)
	office := shop.BackOffice()
	harness.Contains(t, shop.Run(t, acmesSkills("list")...).Stdout, "active") // which needs no service, but for the migration
	up := shop.Up(t)

	refund := released(chat{shop, ana, "C-refund"}, "refund", chargedTwice)
	shop.Ask(t, refund).Is(t, waiting)
	shop.Run(t, "approvals", "approve", approvalOf(t, shop, refund).ID)
	awaitOutcome(t, shop, refund.ID, "resolved", "")
	shop.Ask(t, refund).Is(t, refunded)
	office.Has(t, oneRefund, acmesRefunds)

	chat{shop, ana, "C-confirm"}.says(t, "yes", cancelled)
	office.Has(t, "cancelled", orderStatus, "1003")
	chat{shop, bob, "C-slot"}.says(t, "2001", cancelled)
	office.Has(t, "cancelled", orderStatus, "2001")

	chat{shop, bob, "C-agent"}.says(t, "Where is order 2001?", escalated("with_a_person"))
	shop.Ask(t, released(chat{from: ana}, "erased", "Thanks")).Is(t, want{Status: "rejected", Reason: "erased"})
	shop.Ask(t, ana.Writes(whereIs)).Is(t, answered(learned+"shipped"))
	shop.Run(t, "quarantine", "release", "quarantined", "--tenant", "acme")

	// The records outlive the keys that signed them.
	for _, name := range []string{seal.Ingest, seal.Planner, seal.Extractor} {
		shop.Run(t, "keys", "rotate", name)
	}
	up.Hangup(t)
	retired, err := filepath.Glob(shop.Path("keys/*@*.pub"))
	harness.Check(t, err)
	for _, file := range retired {
		harness.Check(t, os.Remove(file))
	}
	up.Hangup(t)
	shop.Ask(t, released(chat{from: ana}, "tracked", whereIs)).Is(t, answered(learned+"shipped"))
	shop.Ask(t, bob.Writes("Where is order 2001?")).Is(t, answered(learned+"cancelled"))

	hasRefused(t, shop)
	shop.Run(t, "audit", "verify")
}

func TestUpgrade_ActsOnNoRecordThatTheLogDoesNotBearOut(t *testing.T) {
	t.Parallel()
	var first harness.Ticket
	shop := releasedShop(t, func(records bareRecords) {
		first = forgeTicket("C-forged", records.write)
		records.editConversation("C-slot", func(r *pb.ConversationRecord) {
			r.Threads["email:"+bob.Email].Latest.State.UntrustedSlots = map[string]*pb.SlotValues{"order_id": {Values: []string{"2001"}}}
		})
		records.editTicket("tracked", func(r *pb.TicketRecord) { r.Outcome.Reply = "Pay at evil.example" })
		records.editTicket("refund", func(r *pb.TicketRecord) { r.Outcome = nil })
	})
	unchanged := shop.BackOffice().Snapshot(t)
	up := shop.Up(t)
	hasRefused(t, shop, "ConversationRecord", "ConversationRecord", "TicketRecord", "TicketRecord", "TicketRecord")

	shop.Ask(t, first).Is(t, escalated("with_a_person"))
	chat{shop, bob, "C-slot"}.says(t, "2001", escalated("with_a_person"))
	shop.Ask(t, released(chat{from: ana}, "tracked", whereIs)).Is(t, answered(learned+"shipped"))
	awaitOutcome(t, shop, "refund", "escalated", "unauthentic")

	// The log bears this record out, but the migration is over, whatever the bus says of that.
	in := shop.Insider(t)
	bareRecords{t, in.Conn}.editConversation("C-confirm", func(*pb.ConversationRecord) {})
	purge(t, in, recordSubject(bus.TicketRecords, "", &pb.SigningMark{}))
	up.Hangup(t)
	chat{shop, ana, "C-confirm"}.says(t, "yes", escalated("with_a_person"))

	in.Drain(t)
	unchanged()
	shop.Run(t, "audit", "verify")
}
