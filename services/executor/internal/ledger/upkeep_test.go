package ledger_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// attempt adds a plan, and returns the key of the job that the ledger then has.
func (l testLedger) attempt(ticket string, n uint32) ledger.Key {
	l.t.Helper()
	h := &pb.Header{Tenant: "acme", TicketId: ticket, Attempt: n}
	return ledger.KeyOf(l.must(l.Add(l.t.Context(), &pb.Job{Permit: &pb.Permit{Header: h}})).Permit.Header)
}

func (l testLedger) leaveInDoubt(key ledger.Key) {
	l.t.Helper()
	if _, begun, err := l.BeginAttempt(l.t.Context(), key, writeAttempt(0, time.Now(), 0)); !begun {
		l.t.Fatalf("the write did not begin: %v", err)
	}
}

func onlyAJobThatChangedNothingIsReplaced(t *testing.T, at opener) {
	l := open(t, at)
	first := l.attempt("T-1", 1)
	l.wantFreeze("frozen", first, once("p1"))
	second := l.attempt("T-1", 2)
	l.wantFreeze("frozen", second, once("p1"))
	if _, begun, err := l.BeginAttempt(t.Context(), first, writeAttempt(0, time.Now(), 0)); begun || !errors.Is(err, ledger.ErrOtherAttempt) {
		t.Errorf("a slow executor of the first attempt: begun %t, error %v", begun, err)
	}
	if got := l.attempt("T-1", 1); got != second {
		t.Errorf("an earlier attempt made the job %v", got)
	}
	l.leaveInDoubt(second)
	if got := l.attempt("T-1", 3); got != second {
		t.Errorf("a job with a write in doubt was replaced by %v", got)
	}
	l.record(second, &pb.WriteResult{})
	if got := l.attempt("T-1", 3); got != second {
		t.Errorf("a job that wrote was replaced by %v", got)
	}
}

func erasureKeepsWhatGuards(t *testing.T, at opener) {
	l := open(t, at)
	done, doubtful := l.add("acme", "done"), l.add("acme", "doubtful")
	l.add("acme", "under way")
	l.wantFreeze("frozen", done, once("p1"), spend("", 60, tool.Critical), spend("ana", 60, tool.Critical))
	l.must(l.Finish(t.Context(), done, &pb.Outcome{Reply: "Dear Ana", Effects: []*pb.Effect{effect(0), effect(1), effect(2)}}))
	l.wantFreeze("frozen", doubtful, once("p2"))
	l.leaveInDoubt(doubtful)
	l.must(l.Abort(t.Context(), doubtful, &outcome.Stop{Reason: outcome.KeptFailing}))

	for _, do := range []func(context.Context, string, []string) ([]string, error){l.StillOpen, l.Erase} {
		open, err := do(t.Context(), "acme", []string{"done", "doubtful", "never seen", "under way"})
		if err != nil || !slices.Equal(open, []string{"doubtful", "under way"}) {
			t.Fatalf("open: %q, error %v", open, err)
		}
	}
	if job := l.must(l.Job(t.Context(), done)); job.Frozen != nil || job.Outcome.Reply != "" {
		t.Errorf("the erased job is %v", job)
	}
	if got := l.attempt("done", 2); got != done {
		t.Errorf("an erased job was replaced by %v", got)
	}
	l.wantFreeze("already_done", l.add("acme", "same payment"), once("p1"))
	l.wantFreeze("critical_risk", l.add("acme", "over the tenant's budget"), spend("", 41, tool.Critical))
	l.wantFreeze("frozen", l.add("acme", "within it"), spend("", 40, tool.Critical))
	l.wantFreeze("frozen", l.add("acme", "a stranger again"), spend("ana", 100, tool.Critical))
}

func aRestoreEndsOpenJobs(t *testing.T, lost, fresh opener) {
	l, file := open(t, lost), filepath.Join(t.TempDir(), "snapshot.db")
	frozen, doubtful, done := l.add("acme", "frozen"), l.add("acme", "doubtful"), l.add("acme", "done")
	l.wantFreeze("frozen", frozen, once("p1"), spend("ana", 100, tool.Critical))
	l.wantFreeze("frozen", doubtful, once("p2"))
	l.leaveInDoubt(doubtful)
	l.must(l.Decline(t.Context(), done, &outcome.Stop{Reason: outcome.NotMet}))
	if err := l.Snapshot(t.Context(), file); err != nil {
		t.Fatal(err)
	}

	l.must(l.Abort(t.Context(), frozen, &outcome.Stop{Reason: outcome.KeptFailing}))
	if err := l.Restore(t.Context(), file); err != nil {
		t.Fatal(err)
	}
	l.wantFreeze("frozen", l.add("acme", "what the surviving ledger has freed"), once("p1"), spend("ana", 100, tool.Critical))

	l = open(t, fresh)
	if err := errors.Join(l.Restore(t.Context(), file), l.Restore(t.Context(), file)); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[ledger.Key]outcome.Reason{frozen: outcome.Restored, doubtful: outcome.UnknownResult, done: outcome.NotMet} {
		if got := l.must(l.Job(t.Context(), key)).Outcome.GetReason(); got != string(want) {
			t.Errorf("%v ended as %q, want %s", key, got, want)
		}
	}
	l.wantFreeze("already_done", l.add("acme", "same payment"), once("p1"))
	l.wantFreeze("critical_risk", l.add("acme", "same budget"), spend("ana", 1, tool.Critical))

	if err := l.EraseAgain(t.Context(), "acme", []string{doubtful.Ticket}); err != nil || l.must(l.Job(t.Context(), doubtful)).Writes != nil {
		t.Errorf("a job that was settled and erased after the snapshot stays: %v", err)
	}
	l.wantFreeze("already_done", l.add("acme", "its payment"), once("p2"))
}
