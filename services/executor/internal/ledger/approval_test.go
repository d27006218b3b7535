package ledger_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

var high = policy.Ruling{Risk: tool.High}

// park leaves a job waiting for an hour.
func (l testLedger) park(ticket string) (ledger.Key, *pb.Approval) {
	key := l.add("acme", ticket)
	return key, l.must(l.Park(l.t.Context(), key, &pb.Approval{
		Id: ticket, Tenant: "acme", TicketId: ticket, Effects: []*pb.Effect{effect(0)}, ExpiresAt: timestamppb.New(time.Now().Add(time.Hour)),
	})).Approval
}

func (l testLedger) wantDecide(want error, a *pb.Approval) {
	l.t.Helper()
	l.wantDecision(want, &pb.Decision{Approval: a, Approved: true})
}

func (l testLedger) wantDecision(want error, d *pb.Decision) {
	l.t.Helper()
	name := seal.User("sam")
	signers, keys := sealtest.Keys(l.t, l.t.TempDir(), name)
	sealed, _ := signers[name].Seal(d)
	decision, err := seal.Open[*pb.Decision](keys, sealed)
	l.must(nil, err)
	if _, err := l.Decide(l.t.Context(), decision); !errors.Is(err, want) {
		l.t.Errorf("got %v, want %v", err, want)
	}
}

func (l testLedger) wantQueues(tenant string, waiting, due int) {
	l.t.Helper()
	w, waitingErr := l.Waiting(l.t.Context(), []string{tenant}, "")
	d, dueErr := l.Due(l.t.Context())
	if err := errors.Join(waitingErr, dueErr); err != nil || len(w) != waiting || len(d) != due {
		l.t.Errorf("%d waiting and %d due (%v), want %d and %d", len(w), len(d), err, waiting, due)
	}
}

func anApprovalCoversOnePlanOnce(t *testing.T, at opener) {
	synctest.Test(t, func(t *testing.T) {
		l := open(t, at)
		key, a := l.park("1")
		l.wantQueues("acme", 1, 0)
		l.wantQueues("loja", 0, 0)
		l.wantFreeze("not_frozen", key, once("now only Medium"))
		if l.freeze(key, true, high) == "frozen" {
			t.Error("frozen with no decision")
		}

		other := proto.CloneOf(a)
		other.Effects[0].Tool = "transfer"
		l.wantDecide(ledger.ErrOtherApproval, other)
		l.wantDecide(nil, a)
		l.wantDecide(ledger.ErrNotWaiting, a)
		l.wantQueues("acme", 1, 1) // it can still be taken back
		if got := l.freeze(key, true, high); got != "frozen" {
			t.Errorf("got %s", got)
		}
	})
}

func anApprovalExpiresEvenOnceGiven(t *testing.T, at opener) {
	synctest.Test(t, func(t *testing.T) {
		l := open(t, at)
		ignored, late := l.park("1")
		unspent, given := l.park("2")
		l.wantDecide(nil, given)
		time.Sleep(time.Hour)
		l.wantDecide(ledger.ErrNotWaiting, late)
		if got := l.freeze(unspent, true, high); got != "approval_expired" {
			t.Errorf("got %s", got)
		}

		l.wantQueues("acme", 0, 2)
		l.must(nil, l.MarkWoken(t.Context(), ignored, time.Now()))
		l.wantQueues("acme", 0, 1)
		time.Sleep(time.Minute) // the wake was lost
		l.wantQueues("acme", 0, 2)
	})
}

func noApprovalLiftsACriticalBudget(t *testing.T, at opener) {
	l := open(t, at)
	key, a := l.park("1")
	l.wantDecide(nil, a)
	if got := l.freeze(key, true, spend("", 101, tool.Critical)); got != "critical_risk" {
		t.Errorf("got %s", got)
	}
}

func anApprovalOfTheFirstReleaseCanBeTakenBack(t *testing.T, at opener) {
	l := open(t, at)
	a := &pb.Approval{Id: "1", Tenant: "acme", TicketId: "1", ExpiresAt: timestamppb.New(time.Now().Add(time.Hour))}
	h := &pb.Header{Tenant: "acme", TicketId: "1"}
	l.must(l.Add(t.Context(), &pb.Job{Permit: &pb.Permit{Header: h}, Decision: &pb.Sealed{KeyId: "sam"}}))
	l.must(l.Park(t.Context(), ledger.KeyOf(h), a))
	l.wantQueues("acme", 0, 1)
	l.must(nil, l.BackfillApprovers(t.Context(), (*pb.Sealed).GetKeyId))
	l.wantQueues("acme", 1, 1)
	l.wantDecision(nil, &pb.Decision{Approval: a})
}
