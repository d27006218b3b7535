package backends

import (
	"fmt"
	"testing"
)

func TestStripeExample(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	store, capped := s.httpWithKey(t, "store"), s.httpWithKey(t, "capped")
	s.Write(t, "tenants/capped/policy.yaml", `
rules:
  large: { tool: refund_charge, when: "args.amount > money('MGA 1000')", risk: critical }
`)
	budgeted := s.httpWithKey(t, "budgeted")
	s.Write(t, "tenants/budgeted/policy.yaml", `
budgets:
  out: { tools: [refund_charge], per: tenant, window: 24h, max_amount: ISK 6000, risk: critical }
`)
	s.up(t)
	e := stripeExample{s, store}
	parallel(t, "only a second real payment is refunded", e.refundsOnlyARealDuplicate)
	parallel(t, "older charges are on another page", e.readsTheLatestOfManyCharges)
	parallel(t, "the kept charge is checked again after the approval", e.checksAgain)
	parallel(t, "amounts are read and sent in Stripe's units", e.countsAsStripeDoes)
	parallel(t, "a rule sees the real amount", func(t *testing.T) {
		s.Ask(t, chargedTwice(t, capped, "mga", 1000).complains()).Is(t, want{Status: "awaiting_approval"})
		equal(t, "reason", s.Ask(t, chargedTwice(t, capped, "mga", 1001).complains()).Reason, "critical_risk")
	})
	parallel(t, "a budget counts the real amount", func(t *testing.T) {
		for _, hundredths := range []int64{500000, 100000} {
			equal(t, "status", s.approve(t, chargedTwice(t, budgeted, "isk", hundredths).complains(), func() {}).Status, "resolved")
		}
		over := chargedTwice(t, budgeted, "isk", 100)
		equal(t, "reason", s.Ask(t, over.complains()).Reason, "critical_risk")
		over.hasRefunds(t, 0)
	})
}

type stripeExample struct {
	*shop
	tenant *tenant
}

// chargedTwice takes the amount as Stripe's API writes it.
func chargedTwice(t *testing.T, tn *tenant, currency string, amount int64) customer {
	t.Helper()
	c := tn.newCustomer(t)
	c.books.exec(t, `UPDATE charges SET cents = $1 WHERE customer = $2`, amount, c.id)
	tn.stripe.amend(c.first, object{"currency": currency})
	tn.stripe.amend(c.second, object{"currency": currency})
	return c
}

func (s stripeExample) refundsOnlyARealDuplicate(t *testing.T) {
	for name, fields := range map[string]object{
		"an authorisation, open or cancelled": {"captured": false, "amount_captured": 0},
		"captured in part":                    {"amount_captured": 1000},
		"refunded in part":                    {"amount_refunded": 1},
		"disputed":                            {"disputed": true},
		"failed":                              {"status": "failed", "captured": false, "amount_captured": 0},
		"pending":                             {"status": "pending"},
		"in another currency":                 {"currency": "eur"},
		"for another order":                   {"metadata": object{"order_id": "1002"}},
		"for no order":                        {"metadata": object{}},
	} {
		parallel(t, name, func(t *testing.T) {
			ana, bob := s.tenant.newCustomer(t), s.tenant.newCustomer(t)
			s.tenant.stripe.amend(ana.first, fields)
			s.tenant.stripe.amend(bob.second, fields)
			for _, c := range []customer{ana, bob} {
				s.First(t, s.Send(t, c.complains())).Is(t, escalated("requirement_not_met"))
			}
		})
	}
}

func (s stripeExample) readsTheLatestOfManyCharges(t *testing.T) {
	ana := s.tenant.newCustomer(t)
	ana.books.exec(t, `INSERT INTO charges VALUES ($1, $2, 4990, 1, FALSE)`, ana.first+"older", ana.id)
	s.approve(t, ana.complains(), func() {}).Is(t, refunded)
	ana.hasRefunds(t, 1)
}

func (s stripeExample) checksAgain(t *testing.T) {
	ana := s.tenant.newCustomer(t)
	s.approve(t, ana.complains(), func() { s.tenant.stripe.amend(ana.first, object{"disputed": true}) }).Is(t, escalated("records_changed"))
	ana.hasRefunds(t, 0)
}

func (s stripeExample) countsAsStripeDoes(t *testing.T) {
	for currency, c := range map[string]struct{ amount, reply string }{
		"isk": {"ISK 5000", "ISK 5,000."},
		"ugx": {"UGX 5000", "UGX 5,000."},
		"mga": {"MGA 500000.00", "MGA 500,000.00."},
		"jpy": {"JPY 500000", "¥500,000."},
		"huf": {"HUF 5000.00", "HUF 5,000.00."},
		"kwd": {"KWD 500.000", "KWD 500.000."},
		"sle": {"SLE 5000.00", "SLE 5,000.00."},
	} {
		parallel(t, currency, func(t *testing.T) {
			ana := chargedTwice(t, s.tenant, currency, 500000)
			o := s.approve(t, ana.complains(), func() {}).Is(t, want{Status: "resolved", Reply: c.reply, Effects: refunded.Effects})
			equal[any](t, "the amount in the outcome", o.Effects[0].Args["amount"], c.amount)
			sent, err := ana.books.list(`SELECT cents FROM refunds WHERE charge = $1`, ana.second)
			equal(t, "the amount sent", fmt.Sprint(sent, err), "[map[cents:500000]] <nil>")
		})
	}
	ana := chargedTwice(t, s.tenant, "mga", 500)
	s.Refuses(t, ana.tries("refund_charge", "charge_id="+ana.second, "amount=MGA 10.50"), "MGA 10.50 can't be counted")
}
