package ledger_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// endedInDoubt returns a job that another replica has ended while some attempts at its write were open. Their leases are over.
func (l testLedger) endedInDoubt(ticket string, attempts int) (ledger.Key, *pb.Job) {
	l.t.Helper()
	key := l.attempt(ticket, 1)
	l.wantFreeze("frozen", key, rulingOf(ticket))
	for range attempts {
		if _, begun, err := l.BeginAttempt(l.t.Context(), key, writeAttempt(0, time.Now().Add(-time.Second), time.Hour)); !begun {
			l.t.Fatalf("the write did not begin: %v", err)
		}
	}
	return key, l.wantAbort(outcome.UnknownResult, key)
}

func audited(*ledger.LateResult) error { return nil }

// comeBack reports one attempt's end to the ledger, and describes the LateResult.
func (l testLedger) comeBack(key ledger.Key, how string) string {
	l.t.Helper()
	var late *ledger.LateResult
	var err error
	switch how {
	case "done":
		late = l.record(key, &pb.WriteResult{})
	case "failed":
		late = l.record(key, &pb.WriteResult{Failure: "no row"})
	case "pending":
		late = l.record(key, &pb.WriteResult{Pending: "202"})
	case "refused":
		_, late, err = l.WithdrawAttempt(l.t.Context(), key, effect(0).Step, "400", audited)
	case "not applied":
		_, late, err = l.WithdrawAttempt(l.t.Context(), key, effect(0).Step, "", audited)
	default:
		l.t.Fatalf("no attempt ends as %q", how)
	}
	l.must(nil, err)
	switch {
	case late == nil:
		return "in time"
	case late.Result == nil:
		return strings.TrimSpace("no news " + late.JobGone)
	case late.Duplicate:
		return "duplicate"
	default:
		return strings.Join(strings.Fields(fmt.Sprint("news ", late.JobGone, " ", late.Contradicts, " ", late.OnceKeyTakenBy)), " ")
	}
}

// wantReserved checks the once key and the budget of rulingOf, and leaves both as they were.
func (l testLedger) wantReserved(want bool, ticket string) {
	l.t.Helper()
	keyAnswer, budgetAnswer := "frozen", "frozen"
	if want {
		keyAnswer, budgetAnswer = "already_done", "needs_approval"
	}
	probe := l.add("acme", "after "+ticket)
	l.wantFreeze(keyAnswer, probe, once(ticket))
	l.must(l.Unfreeze(l.t.Context(), probe))
	l.wantFreeze(budgetAnswer, probe, spend(ticket, 1, tool.High))
	l.must(l.Unfreeze(l.t.Context(), probe))
}

func aLateResultSettlesItsWrite(t *testing.T, at opener) {
	l := open(t, at)
	for name, c := range map[string]struct {
		// settled is what a supervisor found before the attempts came back, if anything.
		settled  string
		attempts []string
		// stillOpen counts further attempts, which never come back.
		stillOpen int

		// late describes the last attempt.
		late                         string
		listed, reserved, redrivable bool
	}{
		"done":                         {attempts: []string{"done"}, late: "news", reserved: true},
		"done, with another open":      {attempts: []string{"done"}, stillOpen: 1, late: "news", reserved: true},
		"failed, with another open":    {attempts: []string{"failed"}, stillOpen: 1, late: "news", redrivable: true},
		"refused":                      {attempts: []string{"refused"}, late: "news", redrivable: true},
		"refused, with another open":   {attempts: []string{"refused"}, stillOpen: 1, late: "no news", listed: true, reserved: true},
		"not applied, with another":    {attempts: []string{"not applied"}, stillOpen: 1, late: "no news", listed: true, reserved: true},
		"neither applied":              {attempts: []string{"not applied", "not applied"}, late: "news", redrivable: true},
		"not applied, and then done":   {attempts: []string{"not applied", "done"}, late: "news", reserved: true},
		"done, and then not applied":   {attempts: []string{"done", "not applied"}, late: "no news", reserved: true},
		"pending":                      {attempts: []string{"pending"}, late: "news", listed: true, reserved: true},
		"pending, and then refused":    {attempts: []string{"pending", "refused"}, late: "no news", listed: true, reserved: true},
		"pending, and then done":       {attempts: []string{"pending", "done"}, late: "news", reserved: true},
		"done, and then pending":       {attempts: []string{"done", "pending"}, late: "no news", reserved: true},
		"done twice":                   {attempts: []string{"done", "done"}, late: "no news", reserved: true},
		"done, and then failed":        {attempts: []string{"done", "failed"}, late: "news result", reserved: true},
		"failed, and then done":        {attempts: []string{"failed", "done"}, late: "news result", reserved: true},
		"done as settled":              {settled: "done", attempts: []string{"done"}, late: "news", reserved: true},
		"failed as settled":            {settled: "failed", attempts: []string{"failed"}, late: "news"},
		"pending, settled as failed":   {settled: "failed", attempts: []string{"pending"}, late: "news settlement", reserved: true},
		"pending, settled as done":     {settled: "done", attempts: []string{"pending"}, late: "news", reserved: true},
		"pending, failed, so settled":  {settled: "failed", attempts: []string{"pending", "failed"}, late: "news", reserved: true},
		"done, settled as failed":      {settled: "failed", attempts: []string{"done"}, late: "news settlement", reserved: true},
		"failed, settled as done":      {settled: "done", attempts: []string{"failed"}, late: "news settlement", reserved: true},
		"not applied, settled as done": {settled: "done", attempts: []string{"not applied"}, late: "news settlement", reserved: true},
	} {
		t.Run(name, func(t *testing.T) {
			l := testLedger{l.Ledger, t}
			key, ended := l.endedInDoubt(name, len(c.attempts)+c.stillOpen)
			if c.settled != "" {
				l.wantSettle("", ended, c.settled == "done", nil)
			}
			var late string
			for _, how := range c.attempts {
				late = l.comeBack(key, how)
			}
			if late != c.late {
				t.Errorf("the last attempt is %q, want %q", late, c.late)
			}

			if _, err := l.ByUnsettled(t.Context(), ledger.DescribeUnsettled(ended).Id); (err == nil) != c.listed {
				t.Errorf("looking for the unsettled write gives %v, want listed = %t", err, c.listed)
			}
			l.wantReserved(c.reserved, name)
			if job := l.must(l.Job(t.Context(), key)); !proto.Equal(job.Outcome, ended.Outcome) {
				t.Errorf("the outcome became %v", job.Outcome)
			}
			if err := l.tryWrite(key, 0); !errors.Is(err, ledger.ErrEnded) {
				t.Errorf("beginning the write again gives %v", err)
			}
			if replaced := l.attempt(name, 2) != key; replaced != c.redrivable {
				t.Errorf("a re-driven plan replaced the job: %t, want %t", replaced, c.redrivable)
			}
		})
	}
}

func aLateResultCanOvertakeASettlement(t *testing.T, at opener) {
	l := open(t, at)
	for _, c := range []struct {
		result            string
		happened, opposed bool
	}{
		{result: "done", happened: false, opposed: true},
		{result: "done", happened: true},
		{result: "not applied", happened: true, opposed: true},
		{result: "not applied", happened: false},
	} {
		ticket := fmt.Sprint(c)
		key, ended := l.endedInDoubt(ticket, 1)
		err := l.settle(ended, c.happened, func() error {
			l.comeBack(key, c.result)
			return nil
		})
		if err == nil || errors.Is(err, ledger.ErrContradicted) != c.opposed {
			t.Errorf("%+v: settling gives %v", c, err)
		}
		l.wantReserved(c.result == "done", ticket)
	}
}

func aWriteStaysListedUntilItsLateResultIsAudited(t *testing.T, at opener) {
	l := open(t, at)
	key, ended := l.endedInDoubt("1", 1)
	step, busDown := effect(0).Step, errors.New("the bus is down")
	fail := func(*ledger.LateResult) error { return busDown }
	_, recordErr := l.RecordResult(t.Context(), key, step, &pb.WriteResult{}, rulingOf("1"), fail)
	_, _, withdrawErr := l.WithdrawAttempt(t.Context(), key, step, "400", fail)
	if !errors.Is(recordErr, busDown) || !errors.Is(withdrawErr, busDown) {
		t.Errorf("got the errors %v and %v", recordErr, withdrawErr)
	}
	l.wantUnsettled(1, "acme")
	l.wantReserved(true, "1")

	// A settlement that lands during the audit changes what the result means, so the log must hear of that as well.
	var contradictions []string
	_, err := l.RecordResult(t.Context(), key, step, &pb.WriteResult{}, rulingOf("1"), func(late *ledger.LateResult) error {
		contradictions = append(contradictions, late.Contradicts)
		if len(contradictions) == 1 {
			l.wantSettle("", ended, false, nil)
		}
		return nil
	})
	if want := []string{"", ledger.ContradictsSettlement}; err != nil || !slices.Equal(contradictions, want) {
		t.Errorf("audited %q with the error %v, want %q", contradictions, err, want)
	}
	l.wantReserved(true, "1")
}

func aLateRepeatOfATimelySuccessIsADuplicate(t *testing.T, at opener) {
	l := open(t, at)
	key := l.add("acme", "1")
	l.pay(key, "1")
	if got, want := l.comeBack(key, "done")+", "+l.comeBack(key, "pending"), "duplicate, no news"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func aLateResultLeavesAnErasedJobErased(t *testing.T, at opener) {
	l := open(t, at)
	key, ended := l.endedInDoubt("1", 2)
	l.wantSettle("", ended, false, nil)
	_, err := l.Erase(t.Context(), "acme", []string{"1"})
	l.must(nil, err)
	anyAttempt := ledger.Key{Tenant: "acme", Ticket: "1"}
	erased := l.must(l.Job(t.Context(), anyAttempt))

	if got, want := l.comeBack(key, "refused"), "news erased"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	ruling := rulingOf("1")
	ruling.Charges[0].Customer = "" // the tenant's budget
	ruling.Charges[0].Amount = 60
	ruling.Charges = append(ruling.Charges, spend("ana", 100, tool.High).Charges...)
	ruling.Charges[1].Budget.Name = "each customer's"
	for range 2 {
		late, err := l.RecordResult(t.Context(), key, effect(0).Step, &pb.WriteResult{}, ruling, audited)
		if err != nil || late.JobGone != ledger.JobErased {
			t.Fatalf("got %+v, %v", late, err)
		}
	}
	if job := l.must(l.Job(t.Context(), anyAttempt)); !proto.Equal(job, erased) {
		t.Errorf("the erased job became %v", job)
	}
	l.wantFreeze("already_done", l.add("acme", "same payment"), once("1"))
	l.wantFreeze("needs_approval", l.add("acme", "over the tenant's budget"), spend("", 41, tool.High))
	l.wantFreeze("frozen", l.add("acme", "within it"), spend("", 40, tool.High))
	stranger := spend("ana", 100, tool.High)
	stranger.Charges[0].Budget.Name = "each customer's"
	l.wantFreeze("frozen", l.add("acme", "a stranger again"), stranger)
}

func aLateResultLeavesANewerAttemptAlone(t *testing.T, at opener) {
	l := open(t, at)
	first, _ := l.endedInDoubt("1", 3)
	l.comeBack(first, "failed")
	second := l.attempt("1", 2)
	l.wantFreeze("frozen", second, rulingOf("1"))
	l.leaveInDoubt(second)
	running := l.must(l.Job(t.Context(), second))

	got := l.comeBack(first, "not applied") + ", " + l.comeBack(first, "done")
	if want := "no news replaced, news replaced result"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if job := l.must(l.Job(t.Context(), second)); !proto.Equal(job, running) {
		t.Errorf("the newer job became %v", job)
	}
	l.wantWithdraw("400", second, "400")
	l.wantAbort(outcome.KeptFailing, second)
	l.wantReserved(true, "1")
}

func aLateWithdrawalDoesNotReviveAnApproval(t *testing.T, at opener) {
	l := open(t, at)
	key, a := l.park("1")
	l.wantDecide(nil, a)
	l.freeze(key, true, high)
	l.must(nil, l.tryWrite(key, 0))
	l.remark(key, "2", "")
	l.wantAbort(outcome.UnknownResult, key)
	l.comeBack(key, "not applied")
	if job := l.must(l.Job(t.Context(), key)); job.Decision == nil || job.Frozen == nil || job.Outcome == nil {
		t.Errorf("the ended job became %v", job)
	}
	l.wantQueues("acme", 0, 0)
	l.wantUnsettled(0, "acme")
}
