package policy_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

const handOvers = `
max_age: 30d
hand_over: {
  threat: { mentions: [lawyer, ação judicial], team: legal }, billing: { intents: [invoice], team: billing },
  both: { mentions: [again], when: ticket.position > 1, team: care },
  broken: { when: 1 / (ticket.position - 9) == 7, team: broken },
}
`

type ticket struct {
	header *pb.Header
	state  *pb.State
	skill  *skill.Skill
}

func TestAllow(t *testing.T) {
	p, now := mustCompile(t, handOvers), time.Now()
	for name, c := range map[string]struct {
		change func(*ticket)
		want   string
	}{
		"an ordinary ticket":     {func(*ticket) {}, ""},
		"by intent":              {func(tk *ticket) { tk.header.Intent = "invoice" }, "hand_over_rule billing"},
		"the first in the file":  {func(tk *ticket) { tk.header.Intent, tk.state.Mentions = "invoice", []string{"threat"} }, "hand_over_rule legal"},
		"even without a skill":   {func(tk *ticket) { tk.skill, tk.state.Mentions = nil, []string{"threat"} }, "hand_over_rule legal"},
		"one condition of two":   {func(tk *ticket) { tk.state.Mentions = []string{"both"} }, ""},
		"both conditions":        {func(tk *ticket) { tk.state.Mentions, tk.state.Arrival.Position = []string{"both"}, 2 }, "hand_over_rule care"},
		"a failing rule applies": {func(tk *ticket) { tk.state.Arrival.Position = 9 }, "hand_over_rule broken"},
		"too old":                {func(tk *ticket) { tk.state.Arrival.CreatedAt.Seconds-- }, "too_old"},
		"doubt":                  {func(tk *ticket) { tk.state.Doubt = "close call" }, "unclear_intent"},
		"no skill":               {func(tk *ticket) { tk.skill = nil }, "no_skill"},
		"no locale":              {func(tk *ticket) { tk.state.Locale = "" }, "unsupported_language"},
		"an unknown tool":        {func(tk *ticket) { tk.skill.Tools[0] = &tool.Tool{Name: "other", Risk: tool.Low} }, "critical_risk"},
		"unverified":             {func(tk *ticket) { tk.header.Requester.Verified = "" }, "unverified"},
		"unverified and public":  {func(tk *ticket) { tk.header.Requester, tk.skill.Tools[0] = nil, tool.SendReply }, ""},
	} {
		tk := ticket{
			&pb.Header{Intent: "faq", Requester: &pb.Requester{Id: "c1", Verified: "id"}},
			&pb.State{Locale: "en", Arrival: &pb.Arrival{Position: 1, ReceivedAt: timestamppb.New(now), CreatedAt: timestamppb.New(now.Add(-30 * 24 * time.Hour))}},
			&skill.Skill{Tools: []*tool.Tool{tools["refund"]}},
		}
		c.change(&tk)
		got := ""
		if stop, ok := outcome.AsStop(p.Allow(tk.header, tk.state, tk.skill)); ok {
			got = strings.TrimSpace(string(stop.Reason) + " " + stop.Team)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMentionsMatchWholeWordsHoweverTyped(t *testing.T) {
	p := mustCompile(t, handOvers)
	for text, want := range map[string]string{
		"My LAWYER's letter, again!": "threat both",
		"uma acao\n  judicial":       "threat",
		"law\u00adyer":               "threat",
		"lawyerly advice against it": "",
	} {
		if got := strings.Join(p.Mentions(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
