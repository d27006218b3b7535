package dialogue

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const question = "Do you want us to cancel the whole of order 1003 (Notebook set, $15.00)? Please answer yes or no."

func confirming(text string) *pb.Thread {
	return &pb.Thread{Latest: request("cancel", "Order 1003 is not needed"), Question: &pb.Question{Confirmation: "yes"}, Prompt: &pb.Prompt{
		Text: text, SentAt: timestamppb.New(time.Now().Add(-time.Minute)), ExpiresAt: timestamppb.New(time.Now().Add(time.Hour)),
	}}
}

func TestTheGrammarOfAYes(t *testing.T) {
	const quoted = "\n\nOn Mon, 28 Dec 2026 at 09:12, Acme <help@acme.example> wrote:\n> " + question
	for _, c := range []struct{ question, yes, no string }{
		{
			question,
			"yes|Y|yes, 1003|yes cancel 1003|yes just cancel it|yessss!!|yes thats the one, thanks|Yes, please cancel it.|yeah go ahead and cancel order #1003|👍|ok 🙏|Yes I want to cancel the whole order|" +
				"yes, I don't need it anymore|Yes\n\nAna Lima\nana@example.com|Yes\nAna|Yes please\n\nKind regards,\nAna Lima\nHead of Sales\n+1 555 0100\nana@example.com|yes\n\nSent from my iPhone|<p>Yes</p>|Yes" + quoted,
			"|thanks|cancel|yes?|yes but not today|yes, if it's free|yes cancel 1002|yes, cancel the gift wrap|yes cancel it tomorrow|yeah right|yes 🙄|ok :(|" +
				"Please go ahead with the order|Please confirm my order|go ahead with 1003|Yes, just the notebook|Yes, cancel the notebook|Please correct it|you sure|It's ok, thanks|" +
				"Yes\n--\nJUST THE PENS|Yes\n\nThanks,\nAna\nCancel Tomorrow Please|yes I want the order|ok keep it|that's ok, I'll wait|yes no|s y|Yes\nTomorrow|Yes\nAna needs it|yes, I changed my mind|I don't need it anymore|" +
				"Yes\n\nRegards,\nAna\n\nEDIT: don't cancel!|Yes\n\n--\nAna\nreally just the pens|Yes\n\nThanks,\nAna\nP.S. only the pens|" +
				"> yes|---------- Forwarded message ---------\nyes|yes" + strings.Repeat(" ", 500) + "please",
		},
		{
			"Você quer cancelar todo o pedido 1003? Responda sim ou não.",
			"sim|S|Sim, pode cancelar|pode sim, obrigada|isso mesmo|sim, cancele o pedido 1003 por favor|sim quero|Confirmo o cancelamento do pedido 1003",
			"sim, mas só o caderno|sim se não foi enviado|sim, quero o pedido|Pode seguir com o pedido|Confirmo o pedido|pode deixar|pode ser?|não sei",
		},
		{"¿Quieres cancelar el pedido 1003?", "sí|Sí, por favor|¡Sí, cancélalo!|vale, gracias", "sí, pero mañana|si es gratis|¿sí|si pueden"},
		{"Move the payment from visa to paypal?", "yes, do that", "yes, paypal to visa|yes, cancel it"},
	} {
		check := func(texts string, want bool) {
			for text := range strings.SplitSeq(texts, "|") {
				if got := message(text).Confirms(confirming(c.question)); got != want {
					t.Errorf("%q is a yes: got %t", text, got)
				}
			}
		}
		check(c.yes, true)
		check(c.no, false)
	}
}

func TestAYesCountsOnlyInItsPlace(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Message, *pb.Thread)
		want   bool
	}{
		"under a harmless subject":   {func(m *Message, _ *pb.Thread) { m.Subject = "[#4521] Re: Your order 1003" }, true},
		"under another order":        {func(m *Message, _ *pb.Thread) { m.Subject = "Order 1001" }, false},
		"to an undelivered question": {func(_ *Message, t *pb.Thread) { t.Prompt.Undelivered = true }, false},
		"under a new subject":        {func(m *Message, _ *pb.Thread) { m.Subject = "Only the pens" }, false},
		"before the question":        {func(m *Message, t *pb.Thread) { m.ReceivedAt = t.Prompt.SentAt.AsTime() }, false},
		"after the expiry":           {func(m *Message, t *pb.Thread) { m.ReceivedAt = t.Prompt.ExpiresAt.AsTime() }, false},
		"to another question":        {func(_ *Message, t *pb.Thread) { t.Question = &pb.Question{Slot: "order"} }, false},
		"when a person has taken":    {func(_ *Message, t *pb.Thread) { t.WithPerson = true }, false},
		"to a released question":     {func(_ *Message, t *pb.Thread) { t.UpdatedAt, t.Prompt = t.Prompt.SentAt, nil }, true},
		"before a released one":      {func(_ *Message, t *pb.Thread) { t.UpdatedAt, t.Prompt = t.Prompt.ExpiresAt, nil }, false},
	} {
		m, thread := message("yes"), confirming(question)
		c.change(&m, thread)
		if got := m.Confirms(thread); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOnlyAnUnmistakableMessageEndsAPlan(t *testing.T) {
	refund, other := request("duplicate_charge", "1002"), request("track", "")
	refund.Header.Skill, other.Header.TicketId = "refund_duplicate_charge", "2"
	waiting := []*pb.Request{refund}
	alone, afterAnother := &pb.Thread{Latest: refund, Waiting: waiting}, &pb.Thread{Latest: other, Waiting: waiting}
	for want, texts := range map[[2]bool]string{
		{true, true}: "Please don't refund it|I don't need the refund anymore|cancel my refund|Não precisa estornar, obrigada|no refund needed",
		{true, false}: "never mind|Please stop|No, please don't|Nevermind, thanks!|forget about my request|Oh sorry, ignore my last message, I found it|cancel my request for order 1002|" +
			"deixa pra lá|olvídalo|sorry, I meant 1001",
		{}: "Don't forget about my refund!|Please stop charging me twice|Never mind the delay, just refund me|don't cancel it|Please don't ignore this|please don't cancel my refund|Não, estorne|no refund!|no cancelen la solicitud|" +
			"never mind?|no|wait|keep it|I haven't changed my mind|No need to reply, just refund it|não esquece do meu estorno|" +
			"Please don't do that again!|Please don't just ignore my request|Please don't email me|Please stop this!|Não me ignore|No cancelen mi reembolso|" +
			"Sorry, my number is 5551234567|withdraw my order|My bank has reversed the second charge already|never mind 1001|1001|any news?|Never mind\n\nRegards,\nAna\nEDIT: please refund it after all",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			m := Read(&pb.Accepted{UntrustedInput: &pb.UntrustedInput{Body: text}})
			if got := [2]bool{m.BearingOn(alone, refund).EndsPlan(), m.BearingOn(afterAnother, refund).EndsPlan()}; got != want {
				t.Errorf("%q ends the plan, alone and after another request: got %v, want %v", text, got, want)
			}
		}
	}
}

func TestAUsualSubjectOrSignatureSaysNothing(t *testing.T) {
	const signature = "\n\nRegards,\nAna\nSenior software engineer\nPortland, OR 97201"
	earlier := []*pb.Said{{UntrustedSubject: "Not needed", UntrustedInput: "Not needed\nCancel 1003, I don't need it" + signature}}
	for _, c := range []struct {
		subject, body string
		want          bool
	}{
		{"RE: [#77] Not needed", "Yes" + signature, true},
		{"Don't cancel order 1003", "ok thanks", false},
		{"", "Yes" + signature + "\nonly pens", false},
	} {
		ticket := &pb.Accepted{Arrival: &pb.Arrival{ReceivedAt: timestamppb.Now()}, UntrustedInput: &pb.UntrustedInput{Subject: c.subject, Body: c.body}}
		ticket.RepeatedLines = RepeatedLines(ticket, earlier)
		m, thread := Read(ticket), confirming(question)
		if yes, harmless := m.Confirms(thread), m.BearingOn(thread, thread.Latest) == pb.Bearing_BEARING_NONE; yes != c.want || harmless != c.want {
			t.Errorf("%q under %q: a yes %t, harmless %t", c.body, c.subject, yes, harmless)
		}
	}
}

func TestEveryPhraseCanMatch(t *testing.T) {
	all := []vocabulary{affirmations, courtesies, connectives, reservations, denials, withdrawals, excuses, objects, amendments}
	for _, a := range actions() {
		all = append(all, a.refusals)
	}
	for _, v := range all {
		for p := range v {
			if n := len(strings.Fields(p)); n == 0 || n > maxPhraseWords {
				t.Errorf("%q has %d words", p, n)
			}
		}
	}
}
