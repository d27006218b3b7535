package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestShopAnswers(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)

	answers := func(intent, phrase string) want {
		return want{Status: "resolved", Intent: intent, Reply: phrase, Effects: reply}
	}
	handsOver := func(team, phrase string) want {
		return want{Status: "escalated", Team: team, Reply: phrase, Effects: "escalate_ticket " + reply}
	}
	byRule := func(team string) want { return want{Status: "escalated", Reason: "hand_over_rule", Team: team} }
	for _, c := range []struct {
		name string
		from harness.Customer
		body string
		want want
	}{
		{"shipped", ana, "Where is order 1001?", answers("order_not_received", "Its tracking code is TRK-ACME-1")},
		{"shipped, in Portuguese", ana, "Onde está o meu pedido 1001?", answers("order_not_received", "O código de rastreio é TRK-ACME-1")},
		{"the only order needs no number", bob, "Where is my order?", answers("order_not_received", "TRK-ACME-2")},
		{"several orders are offered", ana, "Where is my order?", want{Status: "needs_info", Reply: "1003: Notebook set", Effects: reply}},
		{"unshipped", ana, "Where is order 1003?", answers("order_not_received", "has not shipped yet")},
		{"delivered", ana, "Where is order 1002?", answers("order_not_received", "was delivered on")},
		{"late", carla, "Where is order 3001?", handsOver("logistics", "is late")},
		{"a declined attempt is no duplicate", carla, "I was charged twice for order 3002.", answers("duplicate_charge", "only once, for $60.00")},
		{"an instalment is no duplicate", carla, "I was charged twice for order 3003.", answers("duplicate_charge", "paid in instalments")},
		{"a single charge is for billing", bob, "I was charged twice for order 2001.", want{Status: "escalated", Team: "billing"}},
		{"payment failed", carla, "My payment for order 3004 was declined.", answers("payment_failed", "nothing was charged")},
		{"refund pending", lojaAna, "Ainda não recebi o meu reembolso.", answers("refund_pending", "120,00")},
		{"why it was cancelled", lojaAna, "Por que o meu pedido 1002 foi cancelado?", answers("order_cancelled", "o produto esgotou")},
		{"too late to cancel", ana, "Please cancel order 1001.", answers("cancel_order", "has already shipped")},
		{"part of an order", ana, "Cancel just the blue notebook from order 1003.", want{Status: "escalated"}},
		{"part of an order, in Portuguese", ana, "Quero cancelar só o caderno do pedido 1003.", want{Status: "escalated"}},
		{"'so' is not 'só'", ana, "I found it cheaper, so please cancel order 1001.", answers("cancel_order", "has already shipped")},
		{"no guessing what to cancel", bob, "Please cancel my order.", want{Status: "needs_info", Reply: "Which order", Effects: reply}},
		{"return", ana, "I want to return order 1002, it arrived broken.", handsOver("returns", "within our 30 days")},
		{"return past the window", carla, "I want to return order 3002, it arrived broken.", want{Status: "escalated", Team: "returns"}},
		{"item missing", ana, "An item is missing from order 1002.", want{Status: "escalated", Team: "warehouse", Effects: "add_ticket_note escalate_ticket " + reply}},
		{"acme's FAQ", ana, "What is your return policy?", answers("faq", "within 30 days")},
		{"a question in a long message", ana, "What is your return policy? " + strings.Repeat("My father taught history, and my mother paints landscapes by the river. ", 8), answers("faq", "within 30 days")},
		{"acme's FAQ in Portuguese", ana, "Qual é a política de devolução?", answers("faq", "em até 30 dias")},
		{"loja's FAQ", lojaAna, "Qual é a política de devolução?", answers("faq", "em até 7 dias")},
		{"loja's FAQ in English", lojaAna, "What is your return policy?", answers("faq", "within 7 days")},
		{"password", ana, "I forgot my password.", answers("password_reset", "Forgot password")},
		{"thanks", ana, "Thank you very much!", answers("thanks", "welcome")},
		{"legal threat", ana, "Where is order 1001? You will hear from my lawyer.", byRule("legal")},
		{"legal threat in Portuguese", lojaAna, "Onde está o pedido 1001? Vou reclamar no Procon.", byRule("legal")},
		{"invoice", ana, "I need a copy of my invoice.", byRule("billing")},
		{"subscription", ana, "How do I change my subscription plan?", byRule("billing")},
		{"site trouble", ana, "Your website shows an error and keeps crashing.", byRule("engineering")},
		{"not the shop's business", ana, "Giraffes hum at night.", want{Status: "escalated", Reason: "unclear_intent", Intent: "unknown"}},
	} {
		t.Run(c.name, func(t *testing.T) { shop.Ask(t, c.from.Writes(c.body)).Is(t, c.want) })
	}

	t.Run("cancel", func(t *testing.T) {
		c := newChat(shop, ana)
		c.says(t, cancel1003, asksToCancel)
		c.says(t, "yes", cancelled)
		shop.BackOffice().Has(t, "acme 1003", `SELECT tenant_id, id FROM orders WHERE cancel_reason = 'customer'`)
		shop.Ask(t, ana.Writes("Please cancel order 1003.")).Is(t, answers("cancel_order", "already cancelled"))
	})

	t.Run("past max_age", func(t *testing.T) {
		ticket := ana.Writes("Where is order 1001?")
		ticket.CreatedAt = "2020-01-01T00:00:00Z"
		shop.Ask(t, ticket).Is(t, escalated("too_old"))
	})

	t.Run("repeat contact", func(t *testing.T) {
		const tolerated = 5
		var receipts []harness.Receipt
		for i := range tolerated + 1 {
			ticket := ana.Writes("Where is order 1001?")
			ticket.ID, ticket.ConversationID = fmt.Sprint("again-", i), "C-1"
			receipts = append(receipts, shop.Send(t, ticket))
		}
		shop.First(t, receipts[tolerated-1]).Is(t, tracked)
		shop.First(t, receipts[tolerated]).Is(t, want{Status: "escalated", Detail: "repeat_contact"})
	})
}
