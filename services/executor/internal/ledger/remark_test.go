package ledger_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

func (l testLedger) remark(key ledger.Key, ticket string, ends outcome.Reason) *pb.Job {
	l.t.Helper()
	return l.must(l.AddRemark(l.t.Context(), &pb.Remark{
		Header: &pb.Header{Tenant: key.Tenant, TicketId: key.Ticket}, TicketId: ticket, UntrustedInput: "any news?", Ends: string(ends),
	}))
}

func (l testLedger) tryWrite(key ledger.Key, step int) error {
	_, _, err := l.BeginAttempt(l.t.Context(), key, writeAttempt(step, time.Now().Add(time.Minute), 0))
	return err
}

func anApprovalCoversTheRemarksInView(t *testing.T, at opener) {
	l := open(t, at)
	key, stale := l.park("1")
	first := l.remark(key, "2", "").Approval
	l.wantDecide(ledger.ErrLookAgain, stale)
	l.wantDecide(nil, first)
	given := l.remark(key, "2", "").Decision
	if given == nil {
		t.Fatal("a remark that was delivered twice voided the approval")
	}

	second := l.remark(key, "3", "").Approval // the same words again are another message
	if got := l.freezeWith(key, ledger.Authorization{Decision: given}, high); got != "not_frozen" || second.LapsedApprover != "sam" {
		t.Errorf("after a newer remark, the old approval gives %s, and the plan is %v", got, second)
	}
	l.wantDecide(ledger.ErrLookAgain, first)
	l.wantDecision(nil, &pb.Decision{Approval: stale})
	if l.remark(key, "4", "").Decision == nil {
		t.Error("a remark voided a rejection")
	}
	l.wantDecide(ledger.ErrNotWaiting, second)
}

func theLastWordCountsUntilTheFirstWrite(t *testing.T, at opener) {
	l := open(t, at)
	for name, interrupt := range map[string]func(ledger.Key, *pb.Approval){
		"a message":    func(key ledger.Key, _ *pb.Approval) { l.remark(key, "later", "") },
		"a retraction": func(key ledger.Key, _ *pb.Approval) { l.remark(key, "later", outcome.Superseded) },
		"a rejection":  func(_ ledger.Key, a *pb.Approval) { l.wantDecision(nil, &pb.Decision{Approval: a}) },
	} {
		key, a := l.park(name)
		l.wantDecide(nil, a)
		if got := l.freeze(key, true, once(name)); got != "frozen" {
			t.Fatalf("%s: got %s", name, got)
		}
		l.must(nil, l.tryWrite(key, 0))
		_, _, err := l.WithdrawAttempt(t.Context(), key, effect(0).Step, "", audited) // as a halt does
		l.must(nil, err)

		interrupt(key, a)
		if err := l.tryWrite(key, 0); !errors.Is(err, ledger.ErrNotFrozen) && !errors.Is(err, ledger.ErrEnded) {
			t.Errorf("after %s, beginning a write gives %v", name, err)
		}
		l.wantFreeze("frozen", l.add("acme", "after "+name), once(name))
	}
}

func aRetractionStopsTheNextWrite(t *testing.T, at opener) {
	l := open(t, at)
	key, a := l.park("1")
	l.wantDecide(nil, a)
	l.freeze(key, true, high)
	l.must(nil, l.tryWrite(key, 0))
	l.wantDecision(ledger.ErrNotWaiting, &pb.Decision{Approval: a})
	if job := l.remark(key, "2", outcome.Superseded); job.Outcome != nil || job.Frozen == nil {
		t.Errorf("a job with a write under way became %v", job)
	}
	if stop, stopped := outcome.AsStop(l.tryWrite(key, 1)); !stopped || stop.Reason != outcome.Superseded {
		t.Errorf("the next write gives %v", stop)
	}
}

func noRemarkIsDropped(t *testing.T, at opener) {
	l := open(t, at)
	key, _ := l.park("1")
	for i := range limit.RemarksPerApproval {
		if got := len(l.remark(key, fmt.Sprint("later ", i), "").Approval.Remarks); got != i+1 {
			t.Fatalf("%d remarks are kept, want %d", got, i+1)
		}
	}
	if o := l.remark(key, "one more", "").Outcome; o.GetReason() != string(outcome.WithPerson) {
		t.Errorf("past the limit, the outcome is %v", o)
	}
}

func aYesIsSpentOnce(t *testing.T, at opener) {
	l := open(t, at)
	yes := ledger.Authorization{Consent: &pb.Consent{Confirmation: "c", AskedIn: "0"}}
	first, second := l.add("acme", "1"), l.add("acme", "2")
	got := l.freezeWith(first, yes, once("a"))
	l.must(l.Unfreeze(t.Context(), first))
	got += " " + l.freezeWith(second, yes, once("a")) + " " + l.freezeWith(first, yes, once("a"))
	if want := "frozen unconfirmed frozen"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func aRemarkDuringAWriteThatFailsVoidsTheApproval(t *testing.T, at opener) {
	l := open(t, at)
	key, a := l.park("1")
	l.wantDecide(nil, a)
	l.freeze(key, true, high)
	l.must(nil, l.tryWrite(key, 0))
	l.remark(key, "2", "")
	_, _, err := l.WithdrawAttempt(t.Context(), key, effect(0).Step, "", audited) // as after a 429
	if job := l.must(l.Job(t.Context(), key)); err != nil || !ledger.Undecided(job) || job.Frozen != nil || len(job.Approval.Remarks) != 1 {
		t.Errorf("got %v and %v", job, err)
	}
}
