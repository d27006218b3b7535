package writing_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/services/executor/internal/writing"
)

const (
	untouched = "captured, 0 refunds"
	refunded  = "refunded, 1 refunds"
)

func refund(c *compiled.Folder, ticket string) tool.Call {
	amount, _ := money.Parse("USD 49.90")
	return tool.Call{
		Subject: tool.Subject{Tenant: "acme", Ticket: ticket, Customer: "c1"}, Step: "refund",
		Tool: c.Tenants["acme"].Tools["refund_payment"], Args: value.Row{"payment_id": "p3", "amount": amount},
	}
}

func wantPayment(t *testing.T, c *compiled.Folder, want string) {
	t.Helper()
	const query = `SELECT status || ', ' || (SELECT count(*) FROM refunds WHERE tenant_id = 'acme') || ' refunds'
		FROM payments WHERE tenant_id = 'acme' AND id = 'p3'`
	if got := foldertest.Query(t, c, query); got != want {
		t.Errorf("the payment is %s, want %s", got, want)
	}
}

func open(t *testing.T, c *compiled.Folder) *writing.Writer {
	t.Helper()
	w, err := writing.Open(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func write(t *testing.T, w *writing.Writer, call tool.Call) ([]value.Row, error) {
	result, err := w.Write(t.Context(), call)
	if err != nil {
		return nil, err
	}
	return call.FromWriteResult(result)
}

func wantStop(t *testing.T, w *writing.Writer, call tool.Call, cause string) {
	t.Helper()
	_, err := write(t, w, call)
	if stop, ok := outcome.AsStop(err); !ok || !strings.Contains(stop.Cause, cause) {
		t.Errorf("got %v, want a stop with %q", err, cause)
	}
}

func TestEveryRepeatGetsTheFirstResult(t *testing.T) {
	c := foldertest.Shop(t, nil)
	call := refund(c, "T-1")
	var replicas sync.WaitGroup
	for range 4 {
		w := open(t, c)
		replicas.Go(func() {
			if rows, err := write(t, w, call); err != nil || len(rows) != 1 || rows[0]["amount"] != call.Args["amount"] {
				t.Errorf("got %v, %v", rows, err)
			}
		})
	}
	replicas.Wait()

	w := open(t, c)
	wantStop(t, w, refund(c, "T-2"), "matched no row")
	call.Args["payment_id"] = "p2"
	wantStop(t, w, call, "another write by this step")
	wantPayment(t, c, refunded)
}

func TestAFailureRollsEverythingBackAndStaysAFailure(t *testing.T) {
	c := foldertest.Shop(t, nil)
	w := open(t, c)
	trigger := func(action string) string {
		return "CREATE TRIGGER fault BEFORE INSERT ON refunds BEGIN SELECT RAISE(" + action + "); END"
	}
	for cause, fault := range map[string]string{"books are closed": trigger("FAIL, 'books are closed'"), "matched no row": trigger("IGNORE")} {
		foldertest.Query(t, c, fault+"; SELECT ''")
		wantStop(t, w, refund(c, cause), cause)
		foldertest.Query(t, c, "DROP TRIGGER fault; SELECT ''")
		wantStop(t, w, refund(c, cause), cause)
		wantPayment(t, c, untouched)
	}

	bobs := refund(c, "T-1")
	bobs.Customer = "c2"
	wantStop(t, w, bobs, "matched no row")
	wantPayment(t, c, untouched)
}
