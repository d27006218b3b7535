package backends

import (
	"log"
	"os"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestMain(m *testing.M) {
	if path := os.Getenv(mcpBooksVariable); path != "" {
		serveMCPOverStdio(path)
		return
	}
	if err := os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -tags=faults"); err != nil {
		log.Fatal(err)
	}
	harness.Main(m, 12)
}

type want = harness.Want

// handedOver is all that a customer hears of a plan that didn't run to its end.
const handedOver = "We have passed your message to our team. A person will reply here."

var refunded = want{Status: "resolved", Reply: "49.90", Effects: "refund_charge send_ticket_reply"}

func escalated(reason string) want { return want{Status: "escalated", Reason: reason} }

func equal[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}
