package test

import (
	"fmt"
	"slices"
	"testing"

	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// A voucherShop makes up for each cancellation with a voucher. Nothing in the back
// office stops a second voucher, so an effect that is repeated can be counted.
type voucherShop struct {
	*harness.Shop
	customers int
}

// An order is a new customer's only one, with the ticket that asks to cancel it.
type order struct {
	id      string
	ticket  harness.Ticket
	receipt harness.Receipt
}

var compensated = want{Status: "resolved", Effects: "cancel_order issue_voucher " + reply}

func newVoucherShop(t testing.TB) *voucherShop {
	t.Helper()
	shop := harness.NewShop(t)
	shop.CancelUnasked(t)
	shop.BackOffice().Exec(t, `CREATE TABLE vouchers (tenant_id TEXT, customer_id TEXT, order_id TEXT)`)
	shop.Write(t, "tenants/acme/tools/vouchers.yaml", `
name: issue_voucher
risk: medium
unasked: true
scope: customer
params: { order_id: string }
sql: INSERT INTO vouchers VALUES (:tenant, :customer, :order_id)
simulate: SELECT id FROM customers WHERE tenant_id = :tenant AND id = :customer
`)
	shop.Write(t, "tenants/acme/skills/vouchers.yaml", `
name: cancel_unshipped_order
intent: cancel_order
needs: { order_id: {} }
steps:
  - { id: order, tool: get_order, args: { order_id: slots.order_id } }
  - { tool: cancel_order, args: { order_id: order.id } }
  - { tool: issue_voucher, args: { order_id: order.id } }
  - { tool: send_ticket_reply, reply: { en: Cancelled., pt: Cancelado. } }
`)
	return &voucherShop{Shop: shop}
}

func (s *voucherShop) newOrders(t testing.TB, n int) []*order {
	t.Helper()
	orders, script := make([]*order, n), "BEGIN;"
	for i := range orders {
		s.customers++
		id := fmt.Sprint(50000 + s.customers)
		customer := harness.Customer{Tenant: "acme", Email: id + "@example.com"}
		orders[i] = &order{id: id, ticket: customer.Writes("Please cancel order " + id + ".")}
		script += fmt.Sprintf(`INSERT INTO customers VALUES ('acme', '%[1]s', '%[2]s', 'Someone');
			INSERT INTO orders VALUES ('acme', '%[1]s', '%[1]s', 'Mug', 'processing', 900, 'USD', date(), date(), NULL, NULL, NULL);`, id, customer.Email)
	}
	s.BackOffice().Exec(t, script+"COMMIT;")
	return orders
}

func (s *voucherShop) newOrder(t *testing.T) *order {
	t.Helper()
	return s.newOrders(t, 1)[0]
}

func (s *voucherShop) cancel(t testing.TB, orders ...*order) {
	t.Helper()
	for _, o := range orders {
		o.receipt = s.Send(t, o.ticket)
	}
}

// hasState checks an order's status and its number of vouchers, as in "cancelled 1".
func (s *voucherShop) hasState(t *testing.T, o *order, state string) {
	t.Helper()
	s.BackOffice().Has(t, state, `SELECT status, (SELECT count(*) FROM vouchers WHERE order_id = id) FROM orders WHERE id = ?`, o.id)
}

// finishesOnce waits for the orders' tickets, and checks that each had one outcome and one of each effect.
func (s *voucherShop) finishesOnce(t *testing.T, orders ...*order) {
	t.Helper()
	for _, o := range orders {
		s.Final(t, o.receipt).Is(t, compensated)
	}
	for _, o := range orders {
		s.hasState(t, o, "cancelled 1")
		if all := s.Outcomes(t, o.receipt); len(all) != 1 {
			t.Errorf("order %s has the outcomes %v, want one", o.id, all)
		}
	}
}

// awaitWriter returns an executor that is in the middle of cancelling the order.
func (o *order) awaitWriter(t *testing.T, in harness.Insider) *pb.Instance {
	t.Helper()
	return in.AwaitInstances(t, "an executor to start cancelling order "+o.id, 1, o.isInFlight)[0]
}

func (o *order) isInFlight(i *pb.Instance) bool {
	return slices.ContainsFunc(i.CallsInFlight, func(c *pb.CallInFlight) bool {
		return c.Tool == "cancel_order" && !c.Harmless && c.TicketId == o.ticket.ID
	})
}
