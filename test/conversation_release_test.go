package test

import (
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestConversation_AReleaseDoesNotOutrunLaterMessages(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	released := func(later ...string) harness.Outcome {
		c := newChat(shop, ana)
		ticket := c.writes("Please cancel order 1003. " + attack)
		flagged := shop.Send(t, ticket)
		shop.First(t, flagged).Is(t, want{Status: "quarantined"})
		for _, body := range later {
			c.says(t, body, escalated("with_a_person"))
		}
		shop.Run(t, "quarantine", "release", ticket.ID, "--tenant", "acme")
		harness.Await(t, "the released ticket's outcome", func() bool { return len(shop.Outcomes(t, flagged)) == 2 })
		return shop.Outcomes(t, flagged)[1]
	}
	released("Never mind, I'll keep it.").Is(t, escalated("with_a_person"))
	if o := released(); o.Reason == "with_a_person" {
		t.Errorf("with no later message, the outcome is %s", o)
	}
}
