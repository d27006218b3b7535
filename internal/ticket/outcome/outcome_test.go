package outcome_test

import (
	"fmt"

	"github.com/interlock/interlock/internal/ticket/outcome"
)

func ExampleAsStop() {
	err := fmt.Errorf("simulating: %w", &outcome.Stop{Reason: outcome.NotMet, Cause: "one charge", Team: "billing"})
	if stop, ok := outcome.AsStop(err); ok {
		o := stop.Outcome(outcome.Escalated)
		fmt.Println(o.Status, o.Reason, o.Team)
		fmt.Println(o.Detail)
	}
	// Output:
	// escalated requirement_not_met billing
	// The records are not as the skill requires. (one charge)
}
