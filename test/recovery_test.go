package test

import (
	"os"
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

func TestOwnRecordsOnly_WhenTheLedgerOutlivesTheBus(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	anas, o := ana.Writes("Where is order 1001?"), shop.newOrder(t)
	shop.Ask(t, anas).Is(t, tracked)
	shop.Ask(t, o.ticket).Is(t, compensated)
	up.Stop(t)
	harness.Check(t, os.RemoveAll(shop.Path("data/bus")))
	shop.BackOffice().Exec(t, `UPDATE orders SET status = 'processing' WHERE id = ?`, o.id) // the skill would run again
	shop.Up(t)

	bobs := bob.Writes("Where is my order?")
	bobs.ID = anas.ID
	harness.Lacks(t, shop.Ask(t, bobs).Is(t, escalated("id_reused")).String(), "TRK-ACME-1")
	shop.Ask(t, bob.Writes("Where is my order?")) // so that the next plan has another place on the bus than at first
	shop.Ask(t, o.ticket).Is(t, compensated)
	shop.hasState(t, o, "processing 1")
}

func TestHaltStopsEverything_DespiteMistakesInTheFolder(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	shop.Write(t, "tenants/acme.bak/tenant.yaml", "")
	shop.Append(t, "interlock.yaml", "scren: [\n")
	harness.Contains(t, shop.Run(t, "halt").Stderr, "acme.bak", "interlock.yaml")
	awaitStandstill(t, shop.Insider(t))
}

func TestEffectsHappenOnce_ForAPlanThatWasClaimedBeforeAnUnrelatedChange(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.ExternalBus(t)
	executor := shop.Serve(t, seal.Services...)[slices.Index(seal.Services, seal.Executor)]
	o, unblock := shop.newOrder(t), shop.BackOffice().BlockWrites(t)
	shop.cancel(t, o)
	o.awaitWriter(t, shop.Insider(t))
	executor.Kill(t)
	unblock()

	shop.Edit(t, "common/skills/general.yaml", "You're welcome!", "Any time!")
	shop.Serve(t, seal.Executor)
	shop.finishesOnce(t, o)
}
