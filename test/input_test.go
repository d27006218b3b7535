package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

const bodyLimit = 256 << 10

func TestBadInput(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)
	rejected := func(reason, detail string) want { return want{Status: "rejected", Reason: reason, Detail: detail} }

	t.Run("is rejected and audited", func(t *testing.T) {
		cases := map[string]struct {
			message string
			want    want
		}{
			"broken JSON":           {`{"id":"B-1","body":`, rejected("malformed", "broken JSON")},
			"nothing":               {``, rejected("malformed", "broken JSON")},
			"binary":                {"\xff\x00\xfe", rejected("malformed", "broken JSON")},
			"deep nesting":          {strings.Repeat("[", 100_000), rejected("malformed", "broken JSON")},
			"not an object":         {`["Where is order 1001?"]`, rejected("malformed", "one JSON object")},
			"a wrong type":          {`{"id":"B-2","body":7}`, rejected("malformed", "body can't be a JSON number")},
			"no id":                 {`{"body":"Where is order 1001?"}`, rejected("missing_id", "no id")},
			"no body":               {`{"id":"B-3"}`, rejected("missing_body", "no body")},
			"a blank body":          {`{"id":"B-4","body":" \n\u0000"}`, rejected("missing_body", "no body")},
			"a long body":           {`{"id":"B-5","body":"` + strings.Repeat("a", bodyLimit+1) + `"}`, rejected("too_large", "256 KiB")},
			"a long id":             {`{"id":"` + strings.Repeat("a", 257) + `","body":"Hello"}`, rejected("too_large", "id is over")},
			"a NUL in the id":       {`{"id":"B\u0000","body":"Hello"}`, rejected("malformed", "id holds a control character")},
			"invalid UTF-8 in id":   {"{\"id\":\"B\xff\",\"body\":\"Hello\"}", rejected("malformed", "not UTF-8")},
			"verified, but nothing": {`{"id":"B-6","body":"Hello","requester":{"id":"c1","verified":"email"}}`, rejected("malformed", "requester.verified")},
			"verified as a flag":    {`{"id":"B-7","body":"Hello","requester":{"id":"c1","verified":true}}`, rejected("malformed", "requester.verified")},
			"a bad time":            {`{"id":"B-8","body":"Hello","created_at":"yesterday"}`, rejected("malformed", "created_at")},
			"a huge header name":    {`{"id":"B-9","body":"Hello","headers":{"` + strings.Repeat("h", 7<<20) + `":1}}`, rejected("malformed", "headers")},
		}
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				shop.Final(t, shop.SendRaw(t, "acme", []byte(c.message), nil)).Is(t, c.want)
				shop.Ask(t, ana.Writes("Where is order 1001?")).Is(t, tracked)
			})
		}
		shop.Insider(t).Drain(t)
		if audited := shop.Events(t, "--kind", "ticket_rejected"); len(audited) != len(cases) {
			t.Errorf("the log has %d rejections, want %d", len(audited), len(cases))
		}
	})

	t.Run("a rejected id can be corrected", func(t *testing.T) {
		ticket := ana.Writes("")
		shop.Ask(t, ticket).Is(t, rejected("missing_body", ""))
		ticket.Body = "Where is order 1001?"
		shop.Ask(t, ticket).Is(t, tracked)
	})

	t.Run("an id is not for other content or another requester", func(t *testing.T) {
		ticket := ana.Writes("Where is order 1001?")
		shop.Ask(t, ticket).Is(t, tracked)
		for _, other := range []harness.Ticket{ana.Writes("Please cancel order 1003."), bob.Writes(ticket.Body)} {
			other.ID = ticket.ID
			harness.Lacks(t, shop.Ask(t, other).Is(t, rejected("id_reused", "")).String(), "TRK-")
		}
		shop.Ask(t, ticket).Is(t, tracked)
	})

	t.Run("awkward text breaks no store", func(t *testing.T) {
		const from = `"requester":{"email":"ana@example.com","verified":"email"}`
		for i, body := range []string{
			`Where is order 1001?\u0000`, "Where is order 1001? \xff\xc3", `Where is order 1001? \ud800`,
			strings.Repeat("é", bodyLimit/2), strings.Repeat(`\u0001`, bodyLimit),
		} {
			id := fmt.Sprintf(`a.b * > ' é %d`, i)
			o := shop.Final(t, shop.SendRaw(t, "acme", fmt.Appendf(nil, `{"id":%q,%s,"body":"%s"}`, id, from, body), nil))
			if o.TicketID != id || o.Status == "rejected" || o.Reason == "kept_failing" {
				t.Errorf("the body %.40q got %s", body, o)
			}
			shop.Run(t, "audit", "show", id)
		}
		shop.Run(t, "audit", "verify")
	})

	t.Run("robots' mail is ignored", func(t *testing.T) {
		for name, value := range map[string]string{"Auto-Submitted": "auto-replied", "From": "MAILER-DAEMON@example.com", "Precedence": "bulk"} {
			ticket := ana.Writes("Please cancel order 1003.")
			ticket.Headers = map[string]string{name: value}
			shop.Ask(t, ticket).Is(t, want{Status: "ignored", Reason: "automated_mail"})
		}
	})
}

func TestPublicContract(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Up(t)

	t.Run("JSON", func(t *testing.T) {
		const ticket = `{"id":"T-1","conversation_id":"C-9","requester":{"email":"Ana@Example.com","verified":"email"},"subject":"Late order","body":"Where is order 1001?"}`
		var got map[string]json.RawMessage
		harness.Check(t, json.Unmarshal(shop.FirstRaw(t, shop.SendRaw(t, "acme", []byte(ticket), nil)).Data(), &got))
		for field, value := range map[string]string{
			"tenant": `"acme"`, "ticket_id": `"T-1"`, "conversation_id": `"C-9"`, "seq": `1`, "final": `true`,
			"status": `"resolved"`, "intent": `"order_not_received"`, "skill": `"track_order"`, "reason": `""`,
		} {
			if string(got[field]) != value {
				t.Errorf("%s is %s, want %s", field, got[field], value)
			}
		}
		harness.Contains(t, string(got["effects"]), `"tool":"send_ticket_reply"`, `"risk":"medium"`, `"args":{}`)
	})

	t.Run("protobuf", func(t *testing.T) {
		ask := func(data []byte) *pb.Outcome {
			answer, o := shop.FirstRaw(t, shop.SendRaw(t, "acme", data, nats.Header{"Content-Type": {"application/protobuf"}})), &pb.Outcome{}
			harness.Contains(t, answer.Headers().Get("Content-Type"), "application/protobuf")
			harness.Check(t, proto.Unmarshal(answer.Data(), o))
			return o
		}
		ticket, err := proto.Marshal(&pb.Ticket{Id: "T-2", Requester: &pb.Requester{Email: ana.Email, Verified: "email"}, Body: "Where is order 1001?"})
		harness.Check(t, err)
		harness.Contains(t, ask(ticket).Reply, "TRK-ACME-1")
		if o := ask(ticket[:len(ticket)-1]); o.Status != "rejected" || o.Reason != "malformed" {
			t.Errorf("a ticket that was cut short got %v", o)
		}
	})
}
