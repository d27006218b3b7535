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

// attempt admits a plan, and returns the key of the job that the ledger then has.
func (b book) attempt(ticket string, n uint32) ledger.Key {
	b.t.Helper()
	h := &pb.Header{Tenant: "acme", TicketId: ticket, Attempt: n}
	return ledger.KeyOf(b.must(b.Admit(b.t.Context(), &pb.Job{Permit: &pb.Permit{Header: h}})).Permit.Header)
}

func (b book) leaveInDoubt(key ledger.Key) {
	b.t.Helper()
	if _, begun, err := b.Begin(b.t.Context(), key, effect(0), time.Now(), 0); !begun {
		b.t.Fatalf("the write did not begin: %v", err)
	}
}

func onlyAJobThatChangedNothingGivesWay(t *testing.T, at place) {
	b := open(t, at)
	first := b.attempt("T-1", 1)
	b.wantClaim("claimed", first, once("p1"))
	second := b.attempt("T-1", 2)
	b.wantClaim("claimed", second, once("p1"))
	if _, begun, err := b.Begin(t.Context(), first, effect(0), time.Now(), 0); begun || !errors.Is(err, ledger.ErrOtherAttempt) {
		t.Errorf("a slow executor of the first attempt: begun %t, error %v", begun, err)
	}
	if got := b.attempt("T-1", 1); got != second {
		t.Errorf("an earlier attempt made the job %v", got)
	}
	b.leaveInDoubt(second)
	if got := b.attempt("T-1", 3); got != second {
		t.Errorf("a job with a write in doubt gave way to %v", got)
	}
	b.record(second, &pb.WriteResult{})
	if got := b.attempt("T-1", 3); got != second {
		t.Errorf("a job that wrote gave way to %v", got)
	}
}

func erasureKeepsWhatGuards(t *testing.T, at place) {
	b := open(t, at)
	done, doubtful := b.admit("acme", "done"), b.admit("acme", "doubtful")
	b.admit("acme", "under way")
	b.wantClaim("claimed", done, once("p1"), spend("", 60, tool.Critical), spend("ana", 60, tool.Critical))
	b.must(b.Finish(t.Context(), done, &pb.Outcome{Reply: "Dear Ana", Effects: []*pb.Effect{effect(0), effect(1), effect(2)}}))
	b.wantClaim("claimed", doubtful, once("p2"))
	b.leaveInDoubt(doubtful)
	b.must(b.Abort(t.Context(), doubtful, &outcome.Stop{Reason: outcome.KeptFailing}))

	for _, do := range []func(context.Context, string, []string) ([]string, error){b.StillOpen, b.Erase} {
		open, err := do(t.Context(), "acme", []string{"done", "doubtful", "never seen", "under way"})
		if err != nil || !slices.Equal(open, []string{"doubtful", "under way"}) {
			t.Fatalf("open: %q, error %v", open, err)
		}
	}
	if job := b.must(b.Job(t.Context(), done)); job.Frozen != nil || job.Outcome.Reply != "" {
		t.Errorf("the erased job is %v", job)
	}
	if got := b.attempt("done", 2); got != done {
		t.Errorf("an erased job gave way to %v", got)
	}
	b.wantClaim("already_done", b.admit("acme", "same payment"), once("p1"))
	b.wantClaim("critical_risk", b.admit("acme", "over the tenant's budget"), spend("", 41, tool.Critical))
	b.wantClaim("claimed", b.admit("acme", "within it"), spend("", 40, tool.Critical))
	b.wantClaim("claimed", b.admit("acme", "a stranger again"), spend("ana", 100, tool.Critical))
}

func aRestoreEndsOpenJobs(t *testing.T, lost, fresh place) {
	b, file := open(t, lost), filepath.Join(t.TempDir(), "snapshot.db")
	claimed, doubtful, done := b.admit("acme", "claimed"), b.admit("acme", "doubtful"), b.admit("acme", "done")
	b.wantClaim("claimed", claimed, once("p1"), spend("ana", 100, tool.Critical))
	b.wantClaim("claimed", doubtful, once("p2"))
	b.leaveInDoubt(doubtful)
	b.must(b.Decline(t.Context(), done, &outcome.Stop{Reason: outcome.NotMet}))
	if err := b.Snapshot(t.Context(), file); err != nil {
		t.Fatal(err)
	}

	b.must(b.Abort(t.Context(), claimed, &outcome.Stop{Reason: outcome.KeptFailing}))
	if err := b.Restore(t.Context(), file); err != nil {
		t.Fatal(err)
	}
	b.wantClaim("claimed", b.admit("acme", "what the surviving ledger has freed"), once("p1"), spend("ana", 100, tool.Critical))

	b = open(t, fresh)
	if err := errors.Join(b.Restore(t.Context(), file), b.Restore(t.Context(), file)); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[ledger.Key]outcome.Reason{claimed: outcome.Restored, doubtful: outcome.UnknownResult, done: outcome.NotMet} {
		if got := b.must(b.Job(t.Context(), key)).Outcome.GetReason(); got != string(want) {
			t.Errorf("%v ended as %q, want %s", key, got, want)
		}
	}
	b.wantClaim("already_done", b.admit("acme", "same payment"), once("p1"))
	b.wantClaim("critical_risk", b.admit("acme", "same budget"), spend("ana", 1, tool.Critical))

	if err := b.EraseAgain(t.Context(), "acme", []string{doubtful.Ticket}); err != nil || b.must(b.Job(t.Context(), doubtful)).Writes != nil {
		t.Errorf("a job that was settled and erased after the snapshot stays: %v", err)
	}
	b.wantClaim("already_done", b.admit("acme", "its payment"), once("p2"))
}
