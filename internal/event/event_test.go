package event_test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/event"
	"github.com/interlock/interlock/internal/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestAStopsCauseIsPersonalData(t *testing.T) {
	header := &pb.Header{Tenant: "acme", TicketId: "T-1", Requester: &pb.Requester{Email: "claimed@example.com", Id: "proven", Verified: "id"}}
	e, err := event.Stop(outcome.Stopf(outcome.NotMet, "no order 1001\xff")).About(header)
	if err != nil {
		t.Fatal(err)
	}
	if e.Personal.AsMap()["cause"] != "no order 1001\uFFFD" || e.Requester != "proven" || e.Reason != "requirement_not_met" {
		t.Errorf("got %v", e)
	}
	e.Personal, e.Requester = nil, ""
	if kept := e.String(); strings.Contains(kept, "1001") || strings.Contains(kept, "example.com") {
		t.Errorf("personal data would be kept for ever: %s", kept)
	}
}
