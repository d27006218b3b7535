package backtest

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/money"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func hasJSON(t *testing.T, v any, want string) {
	t.Helper()
	if got, err := json.Marshal(v); err != nil || string(got) != want {
		t.Errorf("error %v\n got %s\nwant %s", err, got, want)
	}
}

func paying(t *testing.T, status, text string) *Result {
	t.Helper()
	amount, err := money.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return &Result{Outcome: &pb.Outcome{Status: status}, payments: []payment{{"pay", "amount", amount}}}
}

func TestMoneyIsExactAndPerCurrency(t *testing.T) {
	tally := newTally("")
	for _, r := range []*Result{
		paying(t, outcome.Resolved, "USD 0.10"), paying(t, outcome.Resolved, "JPY 500"), paying(t, outcome.Resolved, "USD 0.20"),
		paying(t, outcome.AwaitingApproval, "USD 900719925474099.93"),
	} {
		if err := tally.add(r); err != nil {
			t.Fatal(err)
		}
	}
	hasJSON(t, tally.Money, `[{"currency":"JPY","tool":"pay","param":"amount","calls":1,"unattended":"JPY 500","after_approval":"JPY 0","total":"JPY 500"},`+
		`{"currency":"USD","tool":"pay","param":"amount","calls":3,"unattended":"USD 0.30","after_approval":"USD 900719925474099.93","total":"USD 900719925474100.23"}]`)
	if tally.add(paying(t, outcome.Resolved, "USD 900719925474099.93")) == nil {
		t.Error("a total that is too large gave no error")
	}
}

func TestTopKeepsTheTotal(t *testing.T) {
	got := Counts{"a": 1, "b": 5, "c": 2, "d": 5}.Top(2)
	if want := []Count{{"b", 5}, {"d", 5}, {"2 others", 3}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestConversationsAreNumberedAsInIngest(t *testing.T) {
	messages := [][]byte{
		[]byte(`{"id":"1","conversation_id":"C","body":"a"}`),
		[]byte(`{"id":"1","conversation_id":"C","body":"a"}`),
		[]byte(`{"id":"2","conversation_id":"C","body":"away","headers":{"Auto-Submitted":"auto-replied"}}`),
		[]byte(`{"id":"3","conversation_id":"C","body":""}`),
		[]byte(`{"id":"3","conversation_id":"C","body":"b"}`),
	}
	last := receive(make([]ticketfile.Row, len(messages)), messages, time.Now())[4]
	if last.position != 2 || last.reusesID || last.repeats() {
		t.Errorf("got %+v, want a new ticket that is the conversation's second", last)
	}
}
