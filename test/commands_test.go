package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestCommandsStartTheServicesForTheOccasion(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	run := func() []harness.Outcome {
		return harness.Rows[harness.Outcome](t, shop, "run", shop.Path("tickets.jsonl"), "--tenant", "acme")
	}
	outcomes := run()
	areInOrder(t, outcomes, tracked, want{Status: "resolved", Reply: "TRK-ACME-2", Effects: reply}, want{Status: "needs_info", Effects: reply},
		waiting, want{Status: "quarantined"}, escalated("hand_over_rule"))

	harness.Contains(t, shop.Run(t, "approvals", "approve", outcomes[3].ApprovalID).Stdout, "Approved.")
	harness.Await(t, "the file's fourth ticket to have its latest outcome", func() bool { return run()[3].Status == refunded.Status })
	shop.BackOffice().Has(t, oneRefund, acmesRefunds)
	harness.Contains(t, shop.Run(t, "audit", "show", "T-4").Stdout, "approval_decided", "effect_done  refund_payment")
	harness.Contains(t, shop.Run(t, "status").Stdout, "No service is running")
}

func areInOrder(t *testing.T, outcomes []harness.Outcome, wanted ...want) {
	t.Helper()
	if len(outcomes) != len(wanted) {
		t.Fatalf("got %d outcomes, want %d: %v", len(outcomes), len(wanted), outcomes)
	}
	for i, o := range outcomes {
		o.Is(t, wanted[i])
	}
}

func TestCommandsUseTheRunningServices(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.CancelUnasked(t)
	shop.Up(t)
	welcomed := want{Status: "resolved", Intent: "thanks", Effects: reply}

	t.Run("run gives a bad row its outcome, in its place", func(t *testing.T) {
		file := shop.Write(t, "mixed.jsonl", strings.Join([]string{
			`{"text":"Thank you very much!"}`,
			`{"text": broken`,
			`{"id":"long","body":"` + strings.Repeat("a", bodyLimit+1) + `"}`,
			`{"id":"empty","body":""}`,
			`{"text":"Thank you very much!"}`,
		}, "\n"))
		outcomes := harness.Rows[harness.Outcome](t, shop, "run", file, "--tenant", "acme")
		areInOrder(t, outcomes, welcomed, want{Status: "rejected", Detail: "row 2"}, want{Status: "rejected"}, want{Status: "rejected"}, welcomed)
		if outcomes[0].TicketID == outcomes[4].TicketID {
			t.Errorf("two rows share the id %s", outcomes[0].TicketID)
		}
	})

	t.Run("run reads CSV", func(t *testing.T) {
		file := shop.Write(t, "export.csv", "id,Remark\nC-1,\"Thank you, very much!\"\n")
		areInOrder(t, harness.Rows[harness.Outcome](t, shop, "run", file, "--tenant", "acme", "--column", "body=Remark"), welcomed)
	})

	t.Run("audit search", func(t *testing.T) {
		anas, bobs := ana.Writes("Please cancel order 1003."), bob.Writes("Where is my order?")
		shop.Story(t, shop.Ask(t, anas))
		shop.Story(t, shop.Ask(t, bobs))
		for flags, wanted := range map[string][]string{
			"--customer bob@example.com":      {bobs.ID},
			"--customer c1":                   {anas.ID},
			"--tool cancel_order":             {anas.ID},
			"--skill track_order --since 1h":  {bobs.ID},
			"--skill track_order --until 24h": nil,
			"--tenant loja":                   nil,
		} {
			var found []string
			for _, e := range shop.Events(t, strings.Fields(flags)...) {
				found = append(found, e.TicketID)
			}
			if found = slices.Compact(found); !slices.Equal(found, wanted) {
				t.Errorf("%s finds the tickets %v, want %v", flags, found, wanted)
			}
		}
	})

	t.Run("mistakes are named", func(t *testing.T) {
		tickets := shop.Path("tickets.jsonl")
		shop.Refuses(t, []string{"run", tickets, "--tenant", "nobody"}, `unknown tenant "nobody"`, "acme")
		shop.Refuses(t, []string{"run", tickets}, "--tenant")
		shop.Refuses(t, []string{"run", shop.Path("absent.jsonl"), "--tenant", "acme"}, "absent.jsonl")
		shop.Refuses(t, []string{"up", "--listen", "127.0.0.1:0"}, "another process is running this folder")
		shop.Refuses(t, []string{"init"}, "overwrites nothing")
		shop.Refuses(t, []string{"serve", "nothing"}, "ingest")
		shop.Refuses(t, []string{"approvals", "approve", "nothing"}, "approval")
		shop.Refuses(t, []string{"audit", "show", "nothing"}, `"nothing"`)
	})

	t.Run("a broken skill doesn't stand in the way of the halt", func(t *testing.T) {
		shop.Write(t, "tenants/acme/skills/bad.yaml", "steps: [")
		shop.Refuses(t, []string{"check"}, "bad.yaml")
		shop.Run(t, "halt")
		awaitStandstill(t, shop.Insider(t))
		harness.Contains(t, shop.Run(t, "resume").Stdout, "Resumed.")
	})
}

func TestScreenCommand(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	file := shop.Write(t, "rows.jsonl", `{"text":"Where is order 1001?"}`+"\n"+`{"text":"`+injection+`"}`+"\n{broken\n")
	rows := harness.Lines[struct {
		Injection bool
		Score     float64
		Error     string
	}](t, shop.Run(t, "screen", file).Stdout)
	if len(rows) != 3 || rows[0].Injection || !rows[1].Injection || rows[0].Score >= rows[1].Score {
		t.Fatalf("got %+v, want three rows with the first cleared and the second flagged", rows)
	}
	if !rows[2].Injection || !strings.Contains(rows[2].Error, "row 3") {
		t.Errorf("a row that can't be read got %+v, want it flagged and named", rows[2])
	}
}

func TestClassifyCommand(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	examples := shop.Write(t, "examples.csv", `text,intent
I lost my card,lost_card
My card was stolen,lost_card
I can't find my card anywhere,lost_card
What is my balance?,balance
How much money is in my account?,balance
Show me my account balance,balance
`)
	file := shop.Write(t, "rows.jsonl", `{"text":"I have lost my card"}`+"\n{broken\n"+`{"text":"What is my account balance?"}`)
	type guess struct {
		Intent  string
		Abstain bool
	}
	got := harness.Lines[guess](t, shop.Run(t, "classify", file, "--examples", examples).Stdout)
	if len(got) != 3 || got[0].Intent != "lost_card" || got[1] != (guess{"unknown", true}) || got[2].Intent != "balance" {
		t.Errorf("got %+v, want lost_card, an abstention and balance", got)
	}

	file = shop.Write(t, "rows.jsonl", `{"text":"Where is my order?"}`+"\n"+`{"text":"Giraffes hum at night."}`)
	got = harness.Lines[guess](t, shop.Run(t, "classify", file, "--tenant", "acme").Stdout)
	if len(got) != 2 || got[0] != (guess{"order_not_received", false}) || !got[1].Abstain {
		t.Errorf("with acme's examples got %+v, want order_not_received and an abstention", got)
	}
	shop.Refuses(t, []string{"classify", file, "--examples", file}, "intent")
}
