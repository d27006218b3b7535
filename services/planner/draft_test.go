package planner

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/tenant/foldertest"
)

func TestAnAnswerIsHeldToTheRules(t *testing.T) {
	c := foldertest.Shop(t, nil)
	question := newPrompt(c, c.Tenants["acme"], "invoice_question", "Link to https://acme.example/invoices, as for ana@example.com's order 1001.")
	const order = `{"tool":"get_order","id":"order","args":{"order_id":"slots.order_id"}},`
	for _, c := range []struct{ steps, reply, fault string }{
		{order, "See https://acme.example/invoices for {{ order.id }}.", ""},
		{order + `{"tool":"escalate_ticket","args":{"team":"'billing'","priority":""}},`, "null", ""},
		{order, "a: b\n---\nname: other # {{ 'c' }}", ""},
		{order, "Your order 1001 is paid.", "one customer's order_id"},
		{order, "Write to ana@example.com.", "none of the policy documents"},
		{order, "See https://acme.example/inv.", "none of the policy documents"},
		{order, "{{ slots.order_id }}", "can't hold what a customer wrote"},
		{order, strings.Repeat("long ", 5000), "over 24 KiB"},
		{order + `{"tool":"transfer_funds","args":{"to_account":"'EVE' + order.id","amount":"order.total"}},`, "Done.", "doesn't offer it"},
		{`{"tool":"delete_customer"},`, "Done.", "at `tool: delete_customer`: delete_customer is Critical"},
		{`{"tool":"get_customer","if":"false"},`, "Done.", `unknown field "if"`},
	} {
		reply, _ := json.Marshal(c.reply)
		text, s, fault := question.compile(fmt.Sprintf(`{"needs":[{"slot":"order_id"}],"steps":[%s{"tool":"send_ticket_reply","reply":{"en":%s}}]}`, c.steps, reply))
		if (c.fault == "") != (s != nil) || !strings.Contains(fmt.Sprint(fault), c.fault) {
			t.Errorf("got the fault %v, want %q, in\n%.500s", fault, c.fault, text)
		}
	}
}

func TestTheSchemaIsStrictAndNamesAToolFirst(t *testing.T) {
	c := foldertest.Shop(t, nil)
	schema, err := json.Marshal(newPrompt(c, c.Tenants["acme"], "faq", "").schema())
	if err != nil {
		t.Fatal(err)
	}
	const refund = `{"type":"object","properties":{"tool":{"type":"string","enum":["refund_payment"]},"id":{"type":"string"},` +
		`"args":{"type":"object","properties":{"amount":{"type":"string"},"payment_id":{"type":"string"}},"required":["amount","payment_id"],"additionalProperties":false},`
	if !strings.Contains(string(schema), refund) || strings.Contains(string(schema), "null") {
		t.Errorf("the schema is %s", schema)
	}
}
