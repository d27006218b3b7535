package test

import (
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m, 4) }

type want = harness.Want

// The example shop's customers. The two Anas share an address, and nothing else.
var (
	ana     = harness.Customer{Tenant: "acme", Email: "ana@example.com"}
	bob     = harness.Customer{Tenant: "acme", Email: "bob@example.com"}
	carla   = harness.Customer{Tenant: "acme", Email: "carla@example.com"}
	lojaAna = harness.Customer{Tenant: "loja", Email: "ana@example.com"}
	davi    = harness.Customer{Tenant: "loja", Email: "davi@example.com"}
)

const reply = "send_ticket_reply"

// Outcomes that many tests expect.
var (
	tracked   = want{Status: "resolved", Reply: "TRK-ACME-1", Effects: reply}
	cancelled = want{Status: "resolved", Effects: "cancel_order " + reply}
	refunded  = want{Status: "resolved", Effects: "refund_payment " + reply}
	waiting   = want{Status: "awaiting_approval", Reason: "needs_approval"}
)

func escalated(reason string) want { return want{Status: "escalated", Reason: reason} }
