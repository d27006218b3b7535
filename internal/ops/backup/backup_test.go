package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func wantEqual(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func haltsInForce(t *testing.T, s *site) (all []string) {
	t.Helper()
	halts, err := halt.InForce(t.Context(), s.ops)
	must(t, err)
	for _, state := range halts {
		all = append(all, fmt.Sprintf("%s: %s", state.Scope, state.Reason))
	}
	return all
}

func TestRoundTrip(t *testing.T) {
	t.Parallel()
	old, ctx := newSite(t), t.Context()

	tickets := old.store(t, bus.TicketRecords)
	putRecord(t, tickets, "acme", "ana", &pb.ReplyCount{Replies: 1})
	putRecord(t, tickets, "loja", "ana", &pb.ReplyCount{Replies: 2})
	putRecord(t, old.store(t, bus.Skills), "acme", "refund", &pb.SkillHistory{Generation: 3})

	publish(t, old.ops.Conn, bus.Halt, "maintenance")
	publish(t, old.ops.Conn, string(halt.ScopeOf("loja", "refund_payment")), "a dispute")

	// Ingest has read the first of acme's three tickets, and loja's only one.
	for _, tenant := range old.TenantNames {
		sequence := old.sendTicket(t, tenant, "read", nil)
		must(t, old.accounts[tenant].SecureDelete(ctx, bus.TicketStream(tenant), sequence))
	}
	// The second was published on a condition that the new intake doesn't meet.
	old.sendTicket(t, "acme", "second", nats.Header{bus.ChannelHeader: {"http"}, jetstream.ExpectedLastSeqHeader: {"1"}})
	old.sendTicket(t, "acme", "third", nil)

	_, err := old.accounts["acme"].DeclareChannels(ctx, old.BusOptions(), "acme", []string{compiled.HTTPChannel})
	must(t, err)
	for _, lane := range bus.Lanes {
		publish(t, old.accounts["acme"], lane.Subject("http", "C-1"), "work")
	}

	fresh := newSite(t, old)
	restored, err := fresh.restore(t, old.take(t))
	must(t, err)

	t.Run("records pass their owners' check", func(t *testing.T) {
		tickets := fresh.store(t, bus.TicketRecords)
		wantRecord(t, tickets, "acme", "ana", &pb.ReplyCount{Replies: 1})
		wantRecord(t, tickets, "loja", "ana", &pb.ReplyCount{Replies: 2})
		wantRecord(t, fresh.store(t, bus.Skills), "acme", "refund", &pb.SkillHistory{Generation: 3})
	})
	t.Run("narrow halts stay, and everything is halted", func(t *testing.T) {
		wantEqual(t, "halts", haltsInForce(t, fresh), []string{
			"everything: restored from the backup of " + restored.TakenAt.Format(time.RFC3339),
			"loja's tool refund_payment: a dispute",
		})
	})
	t.Run("unread tickets are marked, and no sequence is given out twice", func(t *testing.T) {
		var got []string
		for _, msg := range messagesIn(t, fresh.accounts["acme"], bus.TicketStream("acme")) {
			got = append(got, fmt.Sprintf("%d %s %v", msg.Sequence, msg.Data, msg.Header))
		}
		wantEqual(t, "acme's intake", got, []string{
			"4 second map[Interlock-Channel:[http] Interlock-Restored:[true]]",
			"5 third map[Interlock-Restored:[true]]",
		})
		if sequence := fresh.sendTicket(t, "loja", "new", nil); sequence != 2 {
			t.Errorf("loja's next ticket has the sequence %d, want 2", sequence)
		}
		if want := 2 + 2*unfinishedPerTenant; restored.Unfinished != want {
			t.Errorf("%d tickets are unfinished, want %d", restored.Unfinished, want)
		}
	})
	t.Run("a channel's work comes back, but not its replies", func(t *testing.T) {
		wantEqual(t, "acme's channels", contents(t, fresh.accounts["acme"], bus.ChannelStream("acme")), []string{
			"interlock.channel.http.waiting.C-1 work",
			"interlock.channel.http.returns.C-1 work",
		})
	})
	t.Run("each owner gets its database, and what was erased since", func(t *testing.T) {
		wantEqual(t, "changes", slices.Sorted(slices.Values(fresh.changes)), []string{
			"install the log with the heads",
			"restore the ledger without map[acme:[T-erased]]",
			"restore the records of acme without [T-erased]",
			"restore the records of loja without []",
		})
	})
}

func TestARecordThatChangedDuringTheBackupIsRestoredAsItEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	store := s.store(t, bus.TicketRecords)
	putRecord(t, store, "acme", "ana", &pb.ReplyCount{Replies: 1})
	both := readEntries(t, s.take(t))
	putRecord(t, store, "acme", "ana", &pb.ReplyCount{Replies: 2})
	both[recordsEntry] = append(both[recordsEntry], readEntries(t, s.take(t))[recordsEntry]...)

	must(t, s.ops.DeleteStream(t.Context(), bus.TicketRecords.Stream()))
	_, err := s.restore(t, tempFile(t, both.zipped(t)))
	must(t, err)
	wantRecord(t, store, "acme", "ana", &pb.ReplyCount{Replies: 2})
}

// wantRefused checks that a restore fails with a phrase, and changes neither the bus, nor a database, nor the data folder.
func wantRefused(t *testing.T, s *site, path, phrase string) {
	t.Helper()
	dataFolder := func() []string {
		names, err := filepath.Glob(s.Path("data/*"))
		must(t, err)
		return names
	}
	streams, files := s.lastSequences(t), dataFolder()
	if _, err := s.restore(t, path); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one with %q", err, phrase)
	}
	if after := s.lastSequences(t); !maps.Equal(after, streams) {
		t.Errorf("the bus changed from %v to %v", streams, after)
	}
	wantEqual(t, "changes", s.changes, nil)
	wantEqual(t, "the data folder", dataFolder(), files)
}

func TestARefusedRestoreWritesNothing(t *testing.T) {
	t.Parallel()
	old := newSite(t)
	putRecord(t, old.store(t, bus.TicketRecords), "acme", "ana", &pb.ReplyCount{Replies: 1})
	good := old.take(t)
	fresh := newSite(t, old)

	for name, c := range map[string]struct {
		spoil  func(*testing.T, entries) []byte
		phrase string
	}{
		"a later format": {func(t *testing.T, e entries) []byte {
			e.editManifest(t, func(m *Manifest) { m.Format = format + 1 })
			return e.zipped(t)
		}, "upgrade Interlock"},
		"another program's archive": {func(t *testing.T, e entries) []byte {
			e[manifestEntry] = []byte(`{"name":"an extension"}`)
			return e.zipped(t)
		}, "not a backup of Interlock"},
		"a file that is cut short": {func(t *testing.T, e entries) []byte {
			whole := e.zipped(t)
			return whole[:len(whole)-1]
		}, "not a whole backup"},
		"a changed byte in the entry that is restored last": {func(t *testing.T, e entries) []byte {
			e.addMessage(t, intakeEntry("loja"), message{Subject: "intact"})
			return bytes.Replace(e.zipped(t), []byte("intact"), []byte("broken"), 1)
		}, "its tenants/loja/intake.jsonl is damaged"},
		"a missing entry": {func(t *testing.T, e entries) []byte {
			delete(e, channelsEntry("acme"))
			return e.zipped(t)
		}, "its tenants/acme/parcels.jsonl is damaged"},
		"an unknown tenant": {func(t *testing.T, e entries) []byte {
			e.editManifest(t, func(m *Manifest) { m.Intakes["other"] = 1 })
			e[intakeEntry("other")], e[channelsEntry("other")] = nil, nil
			return e.zipped(t)
		}, `the backup has the tenant "other"`},
		"a record that is moved to another tenant": {func(t *testing.T, e entries) []byte {
			e[recordsEntry] = bytes.ReplaceAll(e[recordsEntry], []byte("record.acme."), []byte("record.loja."))
			return e.zipped(t)
		}, "signed for another subject"},
	} {
		t.Run(name, func(t *testing.T) {
			wantRefused(t, fresh, tempFile(t, c.spoil(t, readEntries(t, good))), c.phrase)
		})
	}

	// Each case deletes its stream afterwards, so that the next is refused for its own reason.
	for stream, c := range map[string]struct {
		conn bus.Conn
		use  func(*testing.T)
	}{
		bus.TicketRecords.Stream(): {fresh.ops.Conn, func(t *testing.T) {
			putRecord(t, fresh.store(t, bus.TicketRecords), "acme", "bob", &pb.ReplyCount{Replies: 1})
		}},
		bus.Skills.Stream(): {fresh.ops.Conn, func(t *testing.T) {
			putRecord(t, fresh.store(t, bus.Skills), "acme", "refund", &pb.SkillHistory{Generation: 1})
		}},
		bus.TicketStream("loja"): {fresh.accounts["loja"], func(t *testing.T) {
			sequence := fresh.sendTicket(t, "loja", "read, so the intake is empty again", nil)
			must(t, fresh.accounts["loja"].SecureDelete(t.Context(), bus.TicketStream("loja"), sequence))
		}},
	} {
		t.Run("a bus that has used "+stream, func(t *testing.T) {
			c.use(t)
			wantRefused(t, fresh, good, "the bus has been used")
			must(t, c.conn.DeleteStream(t.Context(), stream))
		})
	}

	if _, err := fresh.restore(t, good); err != nil {
		t.Errorf("after the refusals, the good backup gives %v", err)
	}
}

func TestAnEntryCannotPublishOutsideItsOwnSubjects(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	edited := readEntries(t, s.take(t))
	stray := func(subject string) message { return message{Subject: subject, Data: []byte("stray")} }
	edited.addMessage(t, recordsEntry, stray(bus.Execute.Subject("acme")))
	edited.addMessage(t, recordsEntry, stray(bus.Samples.Subjects()+"acme.Samples.digest"))
	edited.addMessage(t, channelsEntry("acme"), stray(bus.Outcomes("acme")))
	edited.addMessage(t, channelsEntry("acme"), stray(bus.Tickets("acme")))
	edited.addMessage(t, intakeEntry("loja"), stray(bus.Outcomes("loja")))
	edited.editManifest(t, func(m *Manifest) {
		m.Halts[bus.Resume] = "stray"
		m.Halts[bus.Execute.Subject("acme")] = "stray"
	})
	_, err := s.restore(t, tempFile(t, edited.zipped(t)))
	must(t, err)

	written := s.lastSequences(t)
	maps.DeleteFunc(written, func(_ string, last uint64) bool { return last == 0 })
	// The restore halts the bus when it begins and when it ends. Whatever is in an intake's entry goes to that intake.
	if want := map[string]uint64{bus.HaltStream: 2, bus.TicketStream("loja"): 1}; !maps.Equal(written, want) {
		t.Errorf("the streams that were written to are %v, want %v", written, want)
	}
}

func TestAFailureLeavesNothingThatPassesForWhole(t *testing.T) {
	t.Parallel()
	s, diskFull := newSite(t), errors.New("the disk is full")
	good := s.take(t)
	failing := s.owners()
	failing.SnapshotLog = func(context.Context, string, string) ([]byte, error) { return nil, diskFull }
	failing.RestoreLedger = func(context.Context, *settings.Settings, string, map[string][]string) error { return diskFull }

	dir := t.TempDir()
	if _, err := Take(t.Context(), s.Settings, s.ops, failing, filepath.Join(dir, "backup.zip")); !errors.Is(err, diskFull) {
		t.Errorf("the backup gave the error %v", err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the failed backup left %v, and listing it gave the error %v", left, err)
	}

	if _, err := Restore(t.Context(), s.Folder, s.ops, failing, good); !errors.Is(err, diskFull) {
		t.Errorf("the restore gave the error %v", err)
	}
	wantEqual(t, "halts", haltsInForce(t, s), []string{"everything: a restore has begun and not finished; don't resume"})
}
