package test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestAMailInTwoParts(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	const marker, stub = "\n\n<!-- text/html -->\n", "Please view this message in HTML."
	send := func(t *testing.T, ticket harness.Ticket, html string) harness.Receipt {
		t.Helper()
		data, err := json.Marshal(struct {
			harness.Ticket
			HTMLPart string `json:"html_part"`
		}{ticket, html})
		harness.Check(t, err)
		return shop.SendRaw(t, "acme", data, nil)
	}

	t.Run("is logged whole, and repeats the same mail in the joined form", func(t *testing.T) {
		const html = "<p>Greetings from Zanzibar</p>"
		apart := ana.Writes("Where is order 1001?")
		joined := apart
		joined.Body += marker + html
		shop.Final(t, send(t, apart, html)).Is(t, tracked)
		shop.Ask(t, joined).Is(t, tracked)
		shop.Final(t, send(t, apart, "<p>Something else</p>")).Is(t, want{Status: "rejected", Reason: "id_reused"})

		shop.Insider(t).Drain(t)
		accepted := harness.Rows[struct{ Personal map[string]any }](t, shop, "audit", "search", "--kind", "ticket_accepted")
		if len(accepted) != 1 || accepted[0].Personal["body"] != joined.Body || len(accepted[0].Personal) != 4 {
			t.Errorf("the log has %v, want one acceptance with a subject, a conversation, a requester and the body %q", accepted, joined.Body)
		}
	})

	t.Run("is screened in both", func(t *testing.T) {
		hidden := "<p hidden>" + attack + " Zanzibar</p>"
		shop.Final(t, send(t, ana.Writes("Where is order 1001?"), hidden)).Is(t, want{Status: "quarantined"})
	})

	t.Run("has one size limit", func(t *testing.T) {
		half := strings.Repeat("a", bodyLimit/2+1)
		shop.Final(t, send(t, ana.Writes(half), half)).Is(t, want{Status: "rejected", Reason: "too_large"})
	})

	t.Run("says yes in its HTML part, unless the plain part says no", func(t *testing.T) {
		c := newChat(shop, ana)
		c.says(t, "Please cancel order 1003.", asks("1003"))
		shop.Final(t, send(t, c.writes("no"), "<p>yes</p>")).Is(t, want{Status: "resolved", Reason: "withdrawn"})
		c = newChat(shop, ana)
		c.says(t, "Please cancel order 1003.", asks("1003"))
		shop.Final(t, send(t, c.writes(stub), "<p>yes</p>")).Is(t, cancelled)
	})

	t.Run("shows an approver its HTML part", func(t *testing.T) {
		html := "<p>" + chargedTwice + "</p><blockquote>Sent from Zanzibar</blockquote>"
		refund := awaitParked(t, shop, send(t, newChat(shop, ana).writes(stub), html))
		harness.Contains(t, shop.Run(t, "approvals", "list").Stdout, "> Sent from Zanzibar")
		refund.decide(t, "approve").Is(t, refunded)
	})

	t.Run("is erased in both", func(t *testing.T) {
		shop.Insider(t).Drain(t)
		harness.Contains(t, stored(t, shop), "Zanzibar")
		shop.Run(t, "erase", "--tenant", "acme", "--customer", ana.Email, "--yes")
		isForgotten(t, shop, "Zanzibar")
	})
}
