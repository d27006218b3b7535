package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

const phoneLookup = `
name: find_customer_by_phone
risk: low
scope: lookup
params: { phone: string }
returns: { one: { id: string } }
http:
  api: phones
  path: /customers
  query: { phone: ":phone" }
`

// A phoneBook is the back office's look-up by phone.
type phoneBook struct {
	calls atomic.Int32
	down  atomic.Bool
}

func (b *phoneBook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.calls.Add(1)
	owners := map[string]string{"+15550002": `[{"id":"c2"}]`, "+15550013": `[{"id":"c1"},{"id":"c3"}]`, "4711": `[{"id":"c3"}]`}
	switch answer, known := owners[r.URL.Query().Get("phone")]; {
	case b.down.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case !known:
		w.WriteHeader(http.StatusNotFound)
	default:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, answer)
	}
}

func TestErasure_FindsEveryNameOfACustomerAndNobodyElses(t *testing.T) {
	t.Parallel()
	phones := &phoneBook{}
	server := httptest.NewServer(phones)
	t.Cleanup(server.Close)
	shop := harness.NewShop(t)
	shop.Edit(t, "tenants/acme/tenant.yaml", "  id: find_customer_by_id\n", "  id: find_customer_by_id\n  phone: find_customer_by_phone\n")
	shop.Append(t, "tenants/acme/tenant.yaml", "\napis:\n  phones: { url: "+server.URL+", dedicated: true }\n")
	shop.Write(t, "tenants/acme/tools/phones.yaml", phoneLookup)
	shop.Up(t)

	writes := func(t *testing.T, conversation string, r harness.Requester, text string) string {
		ticket := bob.Writes(text)
		ticket.Requester, ticket.ConversationID = r, conversation
		shop.Ask(t, ticket)
		return ticket.ID
	}
	// No skill looks up who says thanks, so the log can't link these.
	thanksIn := func(t *testing.T, conversation string, r harness.Requester) string {
		return writes(t, conversation, r, "Thank you very much!")
	}
	thanks := func(t *testing.T, r harness.Requester) string { return thanksIn(t, "", r) }
	erase := func(name string, flags ...string) []string {
		return append([]string{"erase", "--tenant", "acme", "--customer", name, "--yes"}, flags...)
	}
	areErased := func(t *testing.T, want bool, tickets ...string) {
		t.Helper()
		for _, id := range tickets {
			if got := strings.Contains(shop.Run(t, "audit", "show", id).Stdout, "ERASED"); got != want {
				t.Errorf("%s is erased: %t, want %t", id, got, want)
			}
		}
	}
	bobsEmail, bobsID, bobsPhone := harness.Requester{Email: bob.Email}, harness.Requester{ID: "c2", Verified: "id"}, harness.Requester{Phone: "+15550002"}
	anas := thanks(t, harness.Requester{Email: ana.Email})

	for _, name := range []string{"Bob@Example.com", "c2", bobsPhone.Phone} {
		t.Run("by "+name, func(t *testing.T) {
			tickets := []string{thanks(t, bobsEmail), thanks(t, bobsID), thanks(t, bobsPhone), writes(t, "", bobsID, "Where is my order?")}
			shop.Run(t, erase(name)...)
			areErased(t, true, tickets...)
			isForgotten(t, shop, bob.Email, bobsPhone.Phone, "TRK-ACME-2")
		})
	}

	t.Run("one customer's id is another's phone", func(t *testing.T) {
		shop.BackOffice().Exec(t, `INSERT INTO customers VALUES ('acme', '4711', 'dora@example.com', 'Dora')`)
		doras, carlas := thanks(t, harness.Requester{ID: "4711", Verified: "id"}), thanks(t, harness.Requester{Phone: "4711", Verified: "phone"})
		shop.Refuses(t, erase("4711"), "id 4711, phone 4711", "nothing was erased", "--field")
		shop.Run(t, erase("dora@example.com")...)
		areErased(t, true, doras)
		areErased(t, false, carlas)
		shop.Run(t, erase("4711", "--field", "phone")...)
		areErased(t, true, carlas)
	})

	t.Run("two customers share a phone", func(t *testing.T) {
		shared := thanks(t, harness.Requester{Phone: "+15550013"})
		shop.Run(t, erase(bob.Email)...)
		shop.Refuses(t, erase(carla.Email), "+15550013", "erase them too")
		areErased(t, false, shared)
		shop.Refuses(t, erase("+15550013"), "c1, c3", "--field customer")
		areErased(t, true, shared)
	})

	t.Run("anonymous messages go with their conversation", func(t *testing.T) {
		alone := []string{thanksIn(t, "C-1", harness.Requester{}), thanksIn(t, "C-1", bobsID), thanksIn(t, "C-1", harness.Requester{})}
		shared := thanksIn(t, "C-2", harness.Requester{})
		thanksIn(t, "C-2", bobsID)
		carlas := thanksIn(t, "C-2", harness.Requester{Email: carla.Email})
		shop.Refuses(t, erase(bob.Email), shared, "--field ticket")
		areErased(t, true, alone...)
		areErased(t, false, shared)
		shop.Refuses(t, erase(carlas, "--field", "ticket"), "no anonymous ticket")
		shop.Run(t, erase(shared, "--field", "ticket")...)
		areErased(t, true, shared)
	})

	byEmail, byID, byPhone := thanksIn(t, "C-3", bobsEmail), thanksIn(t, "C-3", bobsID), thanks(t, bobsPhone)

	t.Run("nothing is erased while a look-up is down or halted", func(t *testing.T) {
		phones.down.Store(true)
		shop.Refuses(t, erase(bob.Email), "find_customer_by_phone", "nothing was erased")
		phones.down.Store(false)

		shop.Insider(t).Drain(t)
		shop.Run(t, "halt")
		before := phones.calls.Load()
		shop.Refuses(t, erase(bob.Email), "during a halt", "nothing was erased")
		areErased(t, false, byEmail, byID, byPhone)
		shop.Run(t, erase(bobsPhone.Phone, "--no-lookup")...)
		areErased(t, true, byPhone)
		if calls := phones.calls.Load() - before; calls > 0 {
			t.Errorf("%d look-ups were made during the halt", calls)
		}
		shop.Run(t, "resume")
	})

	t.Run("the back office has deleted the customer", func(t *testing.T) {
		shop.BackOffice().Exec(t, `UPDATE customers SET email = 'deleted', id = 'deleted' WHERE tenant_id = 'acme' AND id = 'c2'`)
		shop.Refuses(t, erase(bob.Email), "knows neither c2", "erase their other names too")
		stranger := shop.Run(t, erase("nobody@example.org")...).Stdout
		harness.Contains(t, stranger, "can't rule out 1 other")
		harness.Lacks(t, stranger, "c2")
		areErased(t, true, byEmail)
		areErased(t, false, byID)
		shop.Run(t, erase("c2")...)
		areErased(t, true, byID)
	})

	areErased(t, false, anas)
	shop.Run(t, "audit", "verify")
}
