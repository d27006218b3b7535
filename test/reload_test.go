package test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

func TestReload(t *testing.T) {
	t.Parallel()
	shop := newVoucherShop(t)
	up := shop.Up(t)
	refund := park(t, shop.Shop, ana.Writes(chargedTwice))
	const skills = "common/skills/general.yaml"

	t.Run("a mistake changes nothing", func(t *testing.T) {
		shop.Edit(t, skills, "You're welcome!", "{{ nobody }}")
		shop.Refuses(t, []string{"reload"}, skills, "go on as they were")
		shop.Ask(t, ana.Writes("Thank you very much!")).Is(t, want{Status: "resolved", Reply: "You're welcome!", Effects: reply})
	})

	t.Run("new skills, tenants, keys and passwords, under load", func(t *testing.T) {
		shop.Edit(t, skills, "{{ nobody }}", "Any time!")
		harness.Check(t, os.CopyFS(shop.Path("tenants/third"), os.DirFS(shop.Path("tenants/loja"))))
		harness.Check(t, os.Remove(shop.Path("secrets/bus/interlock.risk.password")))
		shop.Run(t, "keys")
		for _, name := range append(slices.Clone(seal.Services), seal.Ops, seal.User("admin")) {
			shop.Run(t, "keys", "rotate", name)
		}
		shop.Events(t) // the audit service has never seen this key of ops

		orders := shop.newOrders(t, 20)
		shop.cancel(t, orders...)
		shop.Run(t, "reload")
		shop.finishesOnce(t, orders...)
		shop.Ask(t, ana.Writes("Thank you very much!")).Is(t, want{Status: "resolved", Reply: "Any time!", Effects: reply})
		shop.Ask(t, harness.Customer{Tenant: "third", Email: ana.Email}.Writes("Muito obrigada!")).Is(t, want{Status: "resolved", Effects: reply})
	})

	t.Run("nothing that waits depends on the retired keys", func(t *testing.T) {
		retired, err := filepath.Glob(shop.Path("keys/*@*.pub"))
		if harness.Check(t, err); len(retired) != len(seal.Services)+2 {
			t.Fatalf("the retired keys are %v", retired)
		}
		for _, file := range retired {
			harness.Check(t, os.Remove(file))
		}
		up.Hangup(t)
		refund.decide(t, "approve").Is(t, refunded)
		shop.Run(t, "audit", "verify")
	})
}
