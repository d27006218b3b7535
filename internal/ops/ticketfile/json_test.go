package ticketfile

import (
	"errors"
	"strings"
	"testing"
	"time"
)

const (
	publicTicket = `{"id":"T-1","conversation_id":"C-9","requester":{"id":7,"email":"ana@example.com","verified":"email"},` +
		`"subject":"Late","body":" Where? ","language":"pt-BR","created_at":"2026-03-04T15:00:00Z","tags":[1],` +
		`"headers":{"precedence":"bulk","To":"help@example.com"}}`
	example = `{"id":12345678901234567890,"_id":"x","Text":"Refund","intent":"refund","subject":null}`
)

func TestJSONShapesReadAlike(t *testing.T) {
	pretty := strings.NewReplacer(`{"`, "{\n  \"", `,"`, ",\n  \"").Replace
	for name, content := range map[string]string{
		"lines":   publicTicket + "\n" + example,
		"Windows": "\uFEFF" + publicTicket + "\r\n\r\n" + example + "\r\n",
		"joined":  publicTicket + "\n\uFEFF" + example,
		"array":   "[" + publicTicket + "," + example + "]",
		"pretty":  pretty(publicTicket + "\n" + example),
		"page":    `{"count":2,"tickets":[` + publicTicket + "," + example + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			checkRows(t, mustRead(t, "t.json", content, Options{}),
				Row{
					ID: "T-1", ConversationID: "C-9", Subject: "Late", Body: " Where? ", Language: "pt-BR",
					Requester: Requester{ID: "7", Email: "ana@example.com", Verified: "email"},
					CreatedAt: time.Date(2026, time.March, 4, 15, 0, 0, 0, time.UTC),
					Headers:   map[string]string{"precedence": "bulk"},
				},
				Row{ID: "12345678901234567890", Body: "Refund", Intent: "refund"})
		})
	}
}

func TestBadBytesSpoilOnlyTheirOwnJSONRow(t *testing.T) {
	rows := mustRead(t, "t.jsonl", "{\"text\":\"Cad\xea\"}\n"+example, Options{})
	if len(rows) != 2 || !errors.Is(rows[0].Err, errNotUTF8) || rows[1].Err != nil || rows[1].Body != "Refund" {
		t.Errorf("got %+v", rows)
	}
}

func TestOnlyRequesterSaysWhoAJSONRowIsFrom(t *testing.T) {
	const row = `{"body":"Hi","email":"bob@example.com","verified":"email","date":"soon","via":{"from":"cy@example.com"}}`
	checkRows(t, mustRead(t, "t.json", row, Options{}), Row{Body: "Hi"})
	checkRows(t, mustRead(t, "t.json", row, Options{Columns: map[string]string{"email": "via.from"}}),
		Row{Body: "Hi", Requester: Requester{Email: "cy@example.com"}})
}

func TestAnAgentsRowIsNeverTakenForACustomers(t *testing.T) {
	want := []Row{{Body: "a", FromAgent: true}, {Body: "b", HandBack: true}}
	checkRows(t, mustRead(t, "t.jsonl", `{"body":"a","from_agent":true}`+"\n"+`{"body":"b","from_agent":false,"hand_back":true}`, Options{}), want...)
	checkRows(t, mustRead(t, "t.csv", "body,From agent,hand_back\na,TRUE,\nb,no,1\n", Options{}), want...)
	checkOutline(t, mustRead(t, "t.csv", "body,from_agent\na,Maria\n", Options{}), `t.csv:2 error: from_agent is "Maria"`)
}

func TestBadJSONRowsDontStopTheRest(t *testing.T) {
	checkOutline(t, mustRead(t, "t.jsonl", `{"text":"cut sh
{"text":"a"}

{"text":["b"]}
"c"
{"text":"d"},
{"text":"e","requester":{"verified":true}}
{"words":"f"}
{"id":"T-1"}
{"text":""}
`, Options{}),
		"t.jsonl:1 error: the row is not valid JSON",
		"t.jsonl:2 a",
		`t.jsonl:4 error: "text" is a list`,
		"t.jsonl:5 error: the row is not a JSON object",
		"t.jsonl:6 error: the row goes on after",
		`t.jsonl:7 error: verified is "true"`,
		"t.jsonl:8 error: the row has no text and no id",
		"t.jsonl:9 ",
		"t.jsonl:10 ")
	checkOutline(t, mustRead(t, "t.json", "{\"data\": [\n 5,\n\n {\n\"text\":\"a\"}]}", Options{}),
		"t.json:2 error: the row is not a JSON object", "t.json:4 a")
}

func FuzzJSON(f *testing.F) {
	fuzzFormat(f, "t.json", publicTicket+"\n{\n"+example, `{"tickets":[`+example+`, null]}`, "[]")
}
