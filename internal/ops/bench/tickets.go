package bench

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const (
	tenant     = "acme"
	bodyBytes  = 1 << 10
	firstOrder = 1_000_000
)

// addCustomers gives each ticket a customer of its own, with one order.
func addCustomers(ctx context.Context, c *settings.Settings, n int) error {
	db := sqldb.OpenSQLite(c.Path("data/shop.db"), sqldb.ReadWrite+"&_journal_mode=WAL") // or each write would stop the reads
	defer db.Close()
	const script = `
		CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT $1 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < $1 + $2) SELECT i FROM n;
		INSERT INTO customers SELECT 'acme', i, i || '@example.com', 'Sam' FROM n;
		INSERT INTO orders SELECT 'acme', i, i, 'Desk lamp', iif(i % 10 = 0, 'processing', 'shipped'), 4990, 'USD',
			date(), date('now', '+7 days'), NULL, 'TRK-' || i, NULL FROM n`
	_, err := db.ExecContext(ctx, script, firstOrder, n)
	return err
}

// chatter is what customers write around a request.
const chatter = `I have been a customer of yours for about three years now, and so have several of my neighbours. ` +
	`My sister first told me about the shop when we were both living in the north. We have since moved to a smaller town by the river. ` +
	`The weather here has been dreadful all week, and the children are at home with colds. My husband works nights at the hospital. ` +
	`I am writing this on the train, on my way to a meeting in the city. It has been a long month for all of us. ` +
	`The house is an old one, with a green door and a large tree in the garden. The neighbours are friendly and have bees. ` +
	`Next summer we hope to spend a few weeks with my parents on the coast. They are both retired and enjoy long walks. ` +
	`My father used to teach history at the local school. My mother paints landscapes and sings in a choir. ` +
	`Our dog is getting old and sleeps for most of the day. The cat is as lively as ever. ` +
	`I hope that you and your colleagues are all keeping well. It must be a busy season for everybody there. ` +
	`The town has a market on Saturdays, which we always enjoy.`

// ticket returns the nth of the mix. Of ten, one cancels an order, two ask about policy and seven track an order.
func ticket(n int) []byte {
	order, conversation := firstOrder+n, ""
	request := fmt.Sprintf("Where is my order %d?", order)
	switch order % 10 {
	case 0:
		request, conversation = fmt.Sprintf("Please cancel order %d.", order), fmt.Sprint(order)
	case 1, 2:
		request = "What is your return policy?"
	}
	return encode(fmt.Sprint("B-", n), fmt.Sprint(order), conversation, (request + "\n\n" + chatter)[:bodyBytes])
}

// yes returns the answer to a cancellation's question. The conversation is named for its customer.
func yes(conversation string) []byte {
	return encode("Y-"+conversation, conversation, conversation, "Yes")
}

func encode(id, customer, conversation, body string) []byte {
	data, _ := json.Marshal(map[string]any{ // it holds only text
		"id": id, "conversation_id": conversation, "body": body,
		"requester": map[string]string{"email": customer + "@example.com", "verified": "email"},
	})
	return data
}
