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

func (b book) remark(key ledger.Key, ticket string, ends outcome.Reason) *pb.Job {
	b.t.Helper()
	return b.must(b.Remark(b.t.Context(), &pb.Remark{
		Header: &pb.Header{Tenant: key.Tenant, TicketId: key.Ticket}, TicketId: ticket, UntrustedInput: "any news?", Ends: string(ends),
	}))
}

func (b book) tryWrite(key ledger.Key, step int) error {
	_, _, err := b.Begin(b.t.Context(), key, effect(step), time.Now().Add(time.Minute), 0)
	return err
}

func anApprovalCoversTheRemarksInView(t *testing.T, at place) {
	b := open(t, at)
	key, stale := b.park("1")
	first := b.remark(key, "2", "").Approval
	b.wantDecide(ledger.ErrLookAgain, stale)
	b.wantDecide(nil, first)
	given := b.remark(key, "2", "").Decision
	if given == nil {
		t.Fatal("a remark that was delivered twice voided the approval")
	}

	second := b.remark(key, "3", "").Approval // the same words again are another message
	if got := b.claimWith(key, ledger.Warrant{Decision: given}, high); got != "unclaimed" || second.LapsedApprover != "sam" {
		t.Errorf("after a newer remark, the old approval gives %s, and the plan is %v", got, second)
	}
	b.wantDecide(ledger.ErrLookAgain, first)
	b.wantDecision(nil, &pb.Decision{Approval: stale})
	if b.remark(key, "4", "").Decision == nil {
		t.Error("a remark voided a rejection")
	}
	b.wantDecide(ledger.ErrNotWaiting, second)
}

func theLastWordCountsUntilTheFirstWrite(t *testing.T, at place) {
	b := open(t, at)
	for name, interrupt := range map[string]func(ledger.Key, *pb.Approval){
		"a message":    func(key ledger.Key, _ *pb.Approval) { b.remark(key, "later", "") },
		"a retraction": func(key ledger.Key, _ *pb.Approval) { b.remark(key, "later", outcome.Superseded) },
		"a rejection":  func(_ ledger.Key, a *pb.Approval) { b.wantDecision(nil, &pb.Decision{Approval: a}) },
	} {
		key, a := b.park(name)
		b.wantDecide(nil, a)
		if got := b.claim(key, true, once(name)); got != "claimed" {
			t.Fatalf("%s: got %s", name, got)
		}
		b.must(nil, b.tryWrite(key, 0))
		_, _, err := b.Withdraw(t.Context(), key, effect(0).Step, "") // as a halt does
		b.must(nil, err)

		interrupt(key, a)
		if err := b.tryWrite(key, 0); !errors.Is(err, ledger.ErrUnclaimed) && !errors.Is(err, ledger.ErrEnded) {
			t.Errorf("after %s, beginning a write gives %v", name, err)
		}
		b.wantClaim("claimed", b.admit("acme", "after "+name), once(name))
	}
}

func aRetractionStopsTheNextWrite(t *testing.T, at place) {
	b := open(t, at)
	key, a := b.park("1")
	b.wantDecide(nil, a)
	b.claim(key, true, high)
	b.must(nil, b.tryWrite(key, 0))
	b.wantDecision(ledger.ErrNotWaiting, &pb.Decision{Approval: a})
	if job := b.remark(key, "2", outcome.Superseded); job.Outcome != nil || job.Frozen == nil {
		t.Errorf("a job with a write under way became %v", job)
	}
	if stop, stopped := outcome.AsStop(b.tryWrite(key, 1)); !stopped || stop.Reason != outcome.Superseded {
		t.Errorf("the next write gives %v", stop)
	}
}

func noRemarkIsDropped(t *testing.T, at place) {
	b := open(t, at)
	key, _ := b.park("1")
	for i := range limit.Remarks {
		if got := len(b.remark(key, fmt.Sprint("later ", i), "").Approval.Remarks); got != i+1 {
			t.Fatalf("%d remarks are kept, want %d", got, i+1)
		}
	}
	if o := b.remark(key, "one more", "").Outcome; o.GetReason() != string(outcome.WithPerson) {
		t.Errorf("past the limit, the outcome is %v", o)
	}
}

func aYesIsSpentOnce(t *testing.T, at place) {
	b := open(t, at)
	yes := ledger.Warrant{Consent: &pb.Consent{Confirmation: "c", AskedIn: "0"}}
	first, second := b.admit("acme", "1"), b.admit("acme", "2")
	got := b.claimWith(first, yes, once("a"))
	b.must(b.Unclaim(t.Context(), first))
	got += " " + b.claimWith(second, yes, once("a")) + " " + b.claimWith(first, yes, once("a"))
	if want := "claimed unconfirmed claimed"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func aRemarkDuringAFruitlessWriteVoidsTheApproval(t *testing.T, at place) {
	b := open(t, at)
	key, a := b.park("1")
	b.wantDecide(nil, a)
	b.claim(key, true, high)
	b.must(nil, b.tryWrite(key, 0))
	b.remark(key, "2", "")
	_, _, err := b.Withdraw(t.Context(), key, effect(0).Step, "") // as after a 429
	if job := b.must(b.Job(t.Context(), key)); err != nil || !ledger.Undecided(job) || job.Frozen != nil || len(job.Approval.Remarks) != 1 {
		t.Errorf("got %v and %v", job, err)
	}
}
