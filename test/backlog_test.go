package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

func TestNothingIsLost_WhenTheStagesFallBehind(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Edit(t, "interlock.yaml", "\nbus:\n", "\nbus:\n  intake_mib: 1\n")
	shop.ExternalBus(t)
	shop.Serve(t, seal.Ingest, seal.Audit)

	// With no extractor, ingest soon stops taking tickets, and then the intake fills.
	var receipts []harness.Receipt
	for refusals := 0; refusals < 10; {
		ticket := fmt.Sprintf(`{"id":"%d","body":"Giraffes hum at night.","padding":%q}`, len(receipts), strings.Repeat("x", 16<<10))
		if receipt, err := shop.Offer(t, "acme", []byte(ticket)); err == nil {
			receipts, refusals = append(receipts, receipt), 0
		} else if refusals++; strings.Contains(err.Error(), "maximum bytes") {
			time.Sleep(100 * time.Millisecond)
		} else {
			t.Fatal(err)
		}
		if len(receipts) > 400 {
			t.Fatal("the bus never pushed back")
		}
	}
	if _, err := shop.Offer(t, "loja", []byte(`{"id":"1","body":"Olá"}`)); err != nil {
		t.Errorf("another tenant was refused: %v", err)
	}
	shop.Serve(t, seal.Extractor, seal.Risk)
	for _, receipt := range receipts {
		shop.Final(t, receipt).Is(t, escalated("unclear_intent"))
	}
}

func TestOneTenantsFloodStarvesNoOther(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	shop.ExternalBus(t)
	shop.Serve(t, seal.Ingest, seal.Extractor, seal.Risk, seal.Sandbox, seal.Audit, seal.Executor+" --workers 2")
	orders := shop.newOrders(t, 12)
	unblock := shop.BackOffice().BlockWrites(t)
	shop.cancel(t, orders...)
	shop.Insider(t).AwaitInstances(t, "acme's workers to be stuck", 1, func(i *pb.Instance) bool { return len(i.CallsInFlight) == 2 && !i.CallsInFlight[0].Harmless })

	shop.Ask(t, lojaAna.Writes("Onde está o meu pedido 1001?")).Is(t, want{Status: "resolved", Reply: "TRK-LOJA-1", Effects: reply})
	for _, o := range orders {
		shop.hasState(t, o, "processing 0")
	}
	unblock()
	shop.finishesOnce(t, orders...)
}

func TestNothingIsLost_WhenTheIntakeIsMadeSmaller(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.ExternalBus(t)
	shop.Run(t, "bus", "declare")
	shop.Run(t, "halt")
	shop.Serve(t, seal.Ingest)[0].Stop(t)
	const tickets = 12
	for range tickets {
		shop.Send(t, ana.Writes(strings.Repeat("x", 200<<10)))
	}
	shop.Edit(t, "interlock.yaml", "\nbus:\n", "\nbus:\n  intake_mib: 1\n")
	shop.Serve(t, seal.Ingest)
	if got := harness.Rows[struct{ Queued map[string]int }](t, shop, "status")[0].Queued["intake.acme"]; got != tickets {
		t.Errorf("the intake holds %d tickets, want %d", got, tickets)
	}
}
