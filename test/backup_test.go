package test

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

// lose removes the files in data/ that match.
func lose(t *testing.T, shop *harness.Shop, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		files, err := filepath.Glob(shop.Path("data/" + pattern))
		harness.Check(t, err)
		for _, file := range files {
			harness.Check(t, os.RemoveAll(file))
		}
	}
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	file := filepath.Join(t.TempDir(), "backup.zip")
	restore := []string{"restore", file}

	// The backup has a ticket in each state: ended, waiting for approval, in a queue, in line behind that, and unread.
	orders := shop.newOrders(t, 3)
	done, queued, unread := orders[0], orders[1], orders[2]
	shop.cancel(t, done)
	shop.finishesOnce(t, done)
	refund := park(t, shop.Shop, ana.Writes(chargedTwice))
	queued.ticket.ConversationID = "C-1"
	queued.receipt, _ = shop.Insider(t).Intercept(t, bus.Sandbox, queued.ticket)
	inLine := queued.ticket
	inLine.ID = "in-line"
	behind := shop.Send(t, inLine)
	shop.AwaitEvent(t, func(e harness.Event) bool { return e.TicketID == inLine.ID })
	shop.Run(t, "halt", "--tool", "refund_payment", "--tenant", "loja", "a dispute")
	shop.Run(t, "halt", "--tenant", "acme")
	shop.cancel(t, unread)
	shop.Run(t, "backup", file)
	shop.Refuses(t, []string{"backup", file}, "overwrites nothing")

	shop.Run(t, "resume", "--tenant", "acme")
	shop.finishesOnce(t, unread)
	shop.Refuses(t, restore, "stop every service")
	up.Stop(t)
	shop.Refuses(t, restore, "the bus has been used")

	lose(t, shop.Shop, "bus", "ledger.*", "audit.*")
	refusesBadBackups(t, shop.Shop, file)
	shop.Run(t, restore...)
	up = shop.Up(t)
	harness.Contains(t, shop.Run(t, "status").Stdout, "Halted", "restored from", "a dispute", "the tenant acme")
	if waiting := approvals(t, shop.Shop, "admin"); len(waiting) > 0 {
		t.Errorf("approvals outlived the restore: %v", waiting)
	}
	shop.Refuses(t, refund.command("approve", "admin"))

	shop.Run(t, "resume", "--tenant", "acme")
	shop.Run(t, "resume")
	for _, receipt := range []harness.Receipt{refund.receipt, queued.receipt, behind} {
		if o := shop.Final(t, receipt).Is(t, escalated("restored")); o.Seq <= 100 {
			t.Errorf("a ticket system may have seen the seq of %s", o)
		}
	}
	shop.Ask(t, unread.ticket).Is(t, escalated("restored"))
	shop.Ask(t, done.ticket).Is(t, compensated)
	shop.hasState(t, done, "cancelled 1")
	shop.hasState(t, queued, "processing 0")
	shop.hasState(t, unread, "cancelled 1")
	harness.Contains(t, shop.Run(t, "audit", "show", done.ticket.ID).Stdout, "effect_done", done.ticket.Body)

	t.Run("a ledger and a log that survive tell what has happened since", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "second.zip")
		approved, late := park(t, shop.Shop, ana.Writes(chargedTwice)), shop.newOrder(t)
		shop.Run(t, "halt")
		shop.cancel(t, late)
		shop.Run(t, "backup", file)
		shop.Run(t, "resume")
		shop.finishesOnce(t, late)
		approved.decide(t, "approve").Is(t, refunded)
		shop.Run(t, "erase", "--tenant", "acme", "--customer", done.ticket.Requester.Email, "--yes")

		up.Stop(t)
		lose(t, shop.Shop, "bus")
		shop.Run(t, "restore", file)
		shop.Up(t)
		shop.Run(t, "resume")
		o := shop.Final(t, approved.receipt).Is(t, want{Status: "escalated", Reason: "restored", Detail: "resolved", Effects: "refund_payment"})
		harness.Lacks(t, o.Reply, "refunded")
		shop.Ask(t, late.ticket).Is(t, want{Status: "escalated", Reason: "restored", Effects: "cancel_order issue_voucher"})
		shop.Ask(t, done.ticket).Is(t, want{Status: "rejected", Reason: "erased"})
		shop.Insider(t).Drain(t)
		isForgotten(t, shop.Shop, done.ticket.Requester.Email)
	})
	shop.Run(t, "audit", "verify")
}

// refusesBadBackups leaves the folder as ready for a restore as it found it.
func refusesBadBackups(t *testing.T, shop *harness.Shop, good string) {
	whole, err := os.ReadFile(good)
	harness.Check(t, err)
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2]++
	var later strings.Builder
	archive := zip.NewWriter(&later)
	manifest, err := archive.Create("manifest.json")
	harness.Check(t, err)
	_, err = manifest.Write([]byte(`{"format":999}`))
	harness.Check(t, errors.Join(err, archive.Close()))
	for content, phrase := range map[string]string{
		string(whole[:len(whole)/2]): "not a whole backup", string(flipped): "damaged", later.String(): "upgrade Interlock",
	} {
		shop.Refuses(t, []string{"restore", shop.Write(t, "bad.zip", content)}, phrase)
	}
	harness.NewShop(t).Refuses(t, []string{"restore", good}, "keys/")

	for _, name := range []string{seal.Ingest, seal.Audit} {
		harness.Contains(t, shop.Run(t, "keys", "rotate", name).Stdout, "older backups")
		retired, err := filepath.Glob(shop.Path("keys/" + name + "@*.pub"))
		harness.Check(t, err)
		harness.Check(t, os.Rename(retired[0], shop.Path("kept.pub")))
		shop.Refuses(t, []string{"restore", good}, "keys/"+filepath.Base(retired[0]), "restore again")
		harness.Check(t, os.Rename(shop.Path("kept.pub"), retired[0]))
	}

	shop.Events(t) // starts a new log
	shop.Refuses(t, []string{"restore", good}, "move data/audit.* aside")
	lose(t, shop, "audit.*")
}

// The file must never be made anew: it stands for what users have stored, in the first format of each store that it holds.
func TestABackupOfTheFirstFormatRestores(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	key, err := os.ReadFile("testdata/backup1/audit.pub")
	harness.Check(t, err)
	shop.Write(t, "keys/audit@backup.pub", string(key))
	shop.Run(t, "restore", "testdata/backup1/backup.zip")
	shop.Up(t)
	shop.Run(t, "resume")
	again := harness.Rows[harness.Outcome](t, shop, "run", shop.Path("tickets.jsonl"), "--tenant", "acme")
	again[0].Is(t, tracked)
	shop.AwaitEvent(t, func(e harness.Event) bool { return e.TicketID == "T-4" && e.Reason == "restored" }, "--kind", "outcome")
	harness.Contains(t, shop.Run(t, "audit", "show", "T-1").Stdout, "Where is order 1001?")
	harness.Contains(t, shop.Run(t, "audit", "search").Stdout, "ERASED")
	shop.Run(t, "audit", "verify")
}
