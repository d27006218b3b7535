package dialogue

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func message(text string) Message {
	m := Read(&pb.Accepted{UntrustedInput: &pb.UntrustedInput{Body: text}})
	m.Sender, m.ReceivedAt = "ana@example.com", time.Now()
	if ids := regexp.MustCompile(`\d{4}`).FindAllString(m.Text, -1); ids != nil {
		m.Slots = map[string]*pb.SlotValues{"order": {Values: ids}}
	}
	return m
}

// request is what the classifier and the slots make of a text. Without an intent, it abstained.
func request(intent, text string) *pb.Request {
	r := &pb.Request{Header: &pb.Header{Intent: intent}, State: &pb.State{UntrustedInput: text, UntrustedSlots: message(text).Slots}}
	if intent == "" {
		r.State.Doubt = "unsure"
	}
	return r
}

func TestFollow(t *testing.T) {
	cancel := request("cancel", "1003")
	list := &pb.Question{Slot: "order", Options: []*pb.Option{
		{Value: "1003", Label: "Desk set"}, {Value: "1001", Label: "Headphones"}, {Value: "1002", Label: "Desk lamp"},
	}}
	// A text may start with the classifier's view of it, in brackets.
	for name, c := range map[string]struct {
		thread *pb.Thread
		texts  map[string]string
	}{
		"after a list": {&pb.Thread{Latest: request("cancel", ""), Question: list}, map[string]string{
			"cancel [1001]": "2|2.|#2|Number 2, please|the headphones|the headphone|[missing] The headphones!|the second one|o segundo|1001|it's order 1001|" +
				"no, 1001|I think it was 1001|[cancel] Please cancel order 1001 for me right now|2. Headphones",
			"cancel []":    "4|0|the desk|not the headphones|not 1001|não é o 1001|1 or 2|what?|yes|I got 1001 yesterday and I really love it|2 desk lamp",
			"track [1001]": "[track] Where is order 1001?",
			"withdrawn":    "never mind|[thanks] Never mind, thanks|deixa pra lá|no",
		}},
		"after a confirmation": {confirming(question), map[string]string{
			"cancel [1003] yes": "yes|Yes, please!|[thanks] yes thanks|ok|go ahead|that's right|that one|Sim|sí|pode sim",
			"cancel [1003]": "yes?|yes but only the lamp|maybe|that's it|not sure|not 1002|yes and no|the|order|[thanks] thanks|[thanks] Thanks, you are a star|" +
				"[missing] yes but just the pens",
			"track [1001]":  "[track] Where is order 1001?",
			"cancel [1002]": "no, 1002|yes, 1002",
			"withdrawn":     "no|No thanks|não|nope|don't cancel it|No, keep it|não, obrigada",
			"a person":      "wrong order|[cancel] yes, never mind|[thanks] Don't cancel it, my husband wants it",
		}},
		"while a plan waits": {&pb.Thread{Latest: cancel, Waiting: []*pb.Request{cancel}}, map[string]string{
			"shown_to_approver": "any news?|[refund] Any update on 1003?|hello?|[thanks] thanks|ok|[cancel] Cancel 1003|alguma novidade?|I can't wait, any news?|wait!|no|" +
				"[refund] Don't forget about my cancellation!|[charge] Please stop wasting my time",
			"withdrawn":     "Never mind|[cancel] cancel my request for 1003|stop|[cancel] I changed my mind, I don't need it cancelled|mudei de ideia",
			"cancel [1002]": "sorry, 1002|I meant 1002|[cancel] Actually, please cancel 1002|wrong order, it's 1002",
			"a person":      "never mind, where is 1001?|1002|[cancel] cancel my request for 1002|not 1003, I meant something else|sorry, not 1002|also, my account was hacked",
			"track [1001]":  "[track] Where is order 1001?",
			"return [1003]": "[return] I'd rather return 1003 instead",
		}},
		"after a write":   {&pb.Thread{Latest: cancel, Acted: true}, map[string]string{"too_late": "never mind|sorry, I meant 1002", "thanks []": "[thanks] thanks"}},
		"after an answer": {&pb.Thread{Latest: request("track", "1001")}, map[string]string{"cancel [1003]": "[cancel] I changed my mind, cancel 1003", "track [1002]": "1002"}},
		"at the start":    {&pb.Thread{}, map[string]string{"greeting": "Hi|[thanks] bom dia!|Olá, tudo bem?", "a person": "2|yes|hi, my lamp"}},
		"outside any":     {nil, map[string]string{"a person": "Hi|never mind"}},
		"with a person":   {&pb.Thread{WithPerson: true}, map[string]string{"with_a_person": "[track] Where is 1001?"}},
	} {
		for want, texts := range c.texts {
			for text := range strings.SplitSeq(texts, "|") {
				parts := regexp.MustCompile(`^(?:\[(\w+)\] )?(.*)`).FindStringSubmatch(text)
				r, ends := message(parts[2]).Follow(c.thread, request(parts[1], parts[2]))
				got := strings.TrimSpace(fmt.Sprint(r.Header.Intent, " ", r.State.UntrustedSlots["order"].GetValues(), " ", r.State.Confirmed))
				if r.State.Doubt != "" {
					got = "a person"
				}
				got = cmp.Or(string(ends), got)
				if got != want {
					t.Errorf("%s, %q: got %s, want %s", name, text, got, want)
				}
			}
		}
	}
}

func TestWantsPerson(t *testing.T) {
	for text, want := range map[string]bool{
		"Can I talk to a human?": true, "agent please": true, "Quero falar com um atendente": true, "quiero hablar con una persona": true,
		"The delivery agent lost my parcel": false, "Your representative said it had shipped": false, "the": false,
	} {
		if WantsPerson(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func TestOnlyQuestionsThatLeadNowhereCount(t *testing.T) {
	for questions, want := range map[string]int{
		"order order order": 3, "order own own": 3, "own own own": 3, "order item reason confirm confirm": 0, "order order answer order order": 0,
	} {
		thread, got := &pb.Thread{}, 0
		for i, about := range strings.Fields(questions) {
			o := &pb.Outcome{Status: outcome.NeedsInfo, Question: &pb.Question{Slot: about}}
			switch about {
			case "own":
				o.Question = nil
			case "answer":
				o = &pb.Outcome{Status: outcome.Resolved}
			}
			if got == 0 && AsksTooOften(thread, o) {
				got = i + 1
			}
			ApplyFirstOutcome(thread, request("cancel", ""), o, nil)
		}
		if got != want {
			t.Errorf("%s: a person takes over at question %d, want %d", questions, got, want)
		}
	}
}
