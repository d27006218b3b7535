package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const (
	tenant     = "acme"
	bodyBytes  = 1 << 10
	firstOrder = 1_000_000
)

// addCustomers adds a customer with one order for each ticket. Every tenth order has not shipped, so it can be cancelled.
func addCustomers(ctx context.Context, config *settings.Settings, count int) error {
	// Use a write-ahead log, so that a cancellation doesn't block the other tickets' reads.
	db := sqldb.OpenSQLite(config.Path("data/shop.db"), sqldb.ReadWrite+"&_journal_mode=WAL")
	defer db.Close()
	const script = `
		CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT $1 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < $1 + $2) SELECT i FROM n;
		INSERT INTO customers SELECT 'acme', i, i || '@example.com', 'Sam' FROM n;
		INSERT INTO orders SELECT 'acme', i, i, 'Desk lamp', iif(i % 10 = 0, 'processing', 'shipped'), 4990, 'USD',
			date(), date('now', '+7 days'), NULL, 'TRK-' || i, NULL FROM n`
	_, err := db.ExecContext(ctx, script, firstOrder, count)
	return err
}

// filler pads a request to bodyBytes, with the kind of text that customers write around one.
const filler = `I have been a customer of yours for about three years now, and so have several of my neighbours. ` +
	`My sister first told me about the shop when we were both living in the north. We have since moved to a smaller town by the river. ` +
	`The weather here has been dreadful all week, and the children are at home with colds. My husband works nights at the hospital. ` +
	`I am writing this on the train, on my way to a meeting in the city. It has been a long month for all of us. ` +
	`The house is an old one, with a green door and a large tree in the garden. The neighbours are friendly and have bees. ` +
	`Next summer we hope to spend a few weeks with my parents on the coast. They are both retired and enjoy long walks. ` +
	`My father used to teach history at the local school. My mother paints landscapes and sings in a choir. ` +
	`Our dog is getting old and sleeps for most of the day. The cat is as lively as ever. ` +
	`I hope that you and your colleagues are all keeping well. It must be a busy season for everybody there. ` +
	`The town has a market on Saturdays, which we always enjoy.`

// ticket returns the nth ticket. Of every ten, one cancels an order, two ask about policy and seven track an order.
func ticket(n int) []byte {
	order := firstOrder + n
	customer := strconv.Itoa(order)
	conversation := ""
	request := fmt.Sprintf("Where is my order %d?", order)
	switch order % 10 {
	case 0:
		request = fmt.Sprintf("Please cancel order %d.", order)
		conversation = customer
	case 1, 2:
		request = "What is your return policy?"
	}
	body := request + "\n\n" + filler
	return encodeTicket(fmt.Sprint("B-", n), customer, conversation, body[:bodyBytes])
}

// confirmation returns the customer's yes to a cancellation. A conversation has the same id as its customer.
func confirmation(conversation string) []byte {
	return encodeTicket("Y-"+conversation, conversation, conversation, "Yes")
}

func encodeTicket(id, customer, conversation, body string) []byte {
	data, _ := json.Marshal(map[string]any{ // text always encodes
		"id": id, "conversation_id": conversation, "body": body,
		"requester": map[string]string{"email": customer + "@example.com", "verified": "email"},
	})
	return data
}
