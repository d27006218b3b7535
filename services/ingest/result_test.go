package ingest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestApplyResult(t *testing.T) {
	result := func(status string, fromLedger bool) *pb.Result {
		return &pb.Result{Header: &pb.Header{Tenant: "acme"}, Outcome: &pb.Outcome{Status: status, Tenant: "loja", Seq: 9}, FromLedger: fromLedger}
	}
	waiting, resolved, gaveUp := result(outcome.AwaitingApproval, true), result(outcome.Resolved, true), result(outcome.Escalated, false)
	for name, c := range map[string]struct {
		record  *pb.TicketRecord
		results []*pb.Result
		want    string
	}{
		"a ticket never seen":               {&pb.TicketRecord{}, []*pb.Result{resolved}, "dropped"},
		"a repeat keeps its number":         {&pb.TicketRecord{Format: 1}, []*pb.Result{waiting, waiting, resolved, resolved}, "1 awaiting_approval, 1 again, 2 resolved, 2 again"},
		"nothing follows a final outcome":   {&pb.TicketRecord{Format: 1}, []*pb.Result{gaveUp, waiting, resolved}, "1 escalated, dropped, dropped"},
		"only the ledger ends once claimed": {&pb.TicketRecord{Format: 1, Claimed: true}, []*pb.Result{gaveUp, resolved}, "dropped, 1 resolved"},
	} {
		var got []string
		for _, r := range c.results {
			switch next, changed := applyResult(c.record, r); {
			case next == nil:
				got = append(got, "dropped")
			case next.Tenant != "acme" || next.Final != outcome.IsFinal(next.Status):
				t.Errorf("%s: wrongly stamped: %v", name, next)
			case changed:
				got = append(got, fmt.Sprint(next.Seq, " ", next.Status))
			default:
				got = append(got, fmt.Sprint(next.Seq, " again"))
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEarlierStagesCanOnlyReportThatNothingWasDone(t *testing.T) {
	for result, want := range map[*pb.Result]bool{
		{Outcome: &pb.Outcome{Status: outcome.Escalated}}:                            true,
		{Outcome: &pb.Outcome{Status: outcome.Resolved}}:                             false,
		{Outcome: &pb.Outcome{Status: outcome.Escalated, Reply: "Hello"}}:            false,
		{Outcome: &pb.Outcome{Status: outcome.Simulated, Effects: []*pb.Effect{{}}}}: false,
		{Outcome: &pb.Outcome{Status: outcome.Escalated}, FromLedger: true}:          false,
	} {
		if changesNothing(result) != want {
			t.Errorf("%v: want %t", result, want)
		}
	}
}
