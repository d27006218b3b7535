package channel

import (
	"testing"

	"github.com/interlock/interlock/internal/connect/helpdesk"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestCustody(t *testing.T) {
	customer := func(at uint64) helpdesk.Event { return helpdesk.Event{Position: at, Author: helpdesk.Customer} }
	people := func(at uint64) helpdesk.Event { return helpdesk.Event{Position: at, WithPeople: true} }
	type events = []helpdesk.Event
	for name, c := range map[string]struct {
		events                events
		withPeople, handsBack bool
	}{
		"a new conversation":                   {events{customer(1)}, false, false},
		"a message that crossed the hand-off":  {events{people(5), customer(4)}, true, false},
		"a later message":                      {events{people(5), customer(6)}, false, true},
		"that message again":                   {events{people(5), customer(6), customer(6)}, false, true},
		"the message after it":                 {events{people(5), customer(6), customer(7)}, false, false},
		"a late webhook from before it":        {events{people(4), customer(6), people(5)}, false, false},
		"opened with that message as the last": {events{people(5), customer(6), people(6)}, true, false},
		"its repeat after another hand-off":    {events{people(5), customer(6), people(7), customer(6)}, true, false},
		"an agent's reply in the bot's care":   {events{people(5), {Position: 6, Author: helpdesk.Agent}}, true, false},
	} {
		state := custody{&pb.CustodyRecord{}}
		for _, e := range c.events {
			state.observe(e)
		}
		withPeople := state.withPeople()
		handsBack := state.handsBack(c.events[len(c.events)-1])
		if withPeople != c.withPeople || handsBack != c.handsBack {
			t.Errorf("%s: with people is %t, and hands back is %t", name, withPeople, handsBack)
		}
	}
}
