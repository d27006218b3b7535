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
func (b book) park(ticket string) (ledger.Key, *pb.Approval) {
	key := b.admit("acme", ticket)
	return key, b.must(b.Park(b.t.Context(), key, &pb.Approval{
		Id: ticket, Tenant: "acme", TicketId: ticket, Effects: []*pb.Effect{effect(0)}, ExpiresAt: timestamppb.New(time.Now().Add(time.Hour)),
	})).Approval
}

func (b book) wantDecide(want error, a *pb.Approval) {
	b.t.Helper()
	b.wantDecision(want, &pb.Decision{Approval: a, Approved: true})
}

func (b book) wantDecision(want error, d *pb.Decision) {
	b.t.Helper()
	name := seal.User("sam")
	signers, keys := sealtest.Keys(b.t, b.t.TempDir(), name)
	sealed, _ := signers[name].Seal(d)
	decision, err := seal.Open[*pb.Decision](keys, sealed)
	b.must(nil, err)
	if _, err := b.Decide(b.t.Context(), decision); !errors.Is(err, want) {
		b.t.Errorf("got %v, want %v", err, want)
	}
}

func (b book) wantQueues(tenant string, waiting, due int) {
	b.t.Helper()
	w, waitingErr := b.Waiting(b.t.Context(), []string{tenant}, "")
	d, dueErr := b.Due(b.t.Context())
	if err := errors.Join(waitingErr, dueErr); err != nil || len(w) != waiting || len(d) != due {
		b.t.Errorf("%d waiting and %d due (%v), want %d and %d", len(w), len(d), err, waiting, due)
	}
}

func anApprovalCoversOnePlanOnce(t *testing.T, at place) {
	synctest.Test(t, func(t *testing.T) {
		b := open(t, at)
		key, a := b.park("1")
		b.wantQueues("acme", 1, 0)
		b.wantQueues("loja", 0, 0)
		b.wantClaim("unclaimed", key, once("now only Medium"))
		if b.claim(key, true, high) == "claimed" {
			t.Error("claimed with no decision")
		}

		other := proto.CloneOf(a)
		other.Effects[0].Tool = "transfer"
		b.wantDecide(ledger.ErrOtherApproval, other)
		b.wantDecide(nil, a)
		b.wantDecide(ledger.ErrNotWaiting, a)
		b.wantQueues("acme", 1, 1) // it can still be taken back
		if got := b.claim(key, true, high); got != "claimed" {
			t.Errorf("got %s", got)
		}
	})
}

func anApprovalExpiresEvenOnceGiven(t *testing.T, at place) {
	synctest.Test(t, func(t *testing.T) {
		b := open(t, at)
		ignored, late := b.park("1")
		unspent, given := b.park("2")
		b.wantDecide(nil, given)
		time.Sleep(time.Hour)
		b.wantDecide(ledger.ErrNotWaiting, late)
		if got := b.claim(unspent, true, high); got != "approval_expired" {
			t.Errorf("got %s", got)
		}

		b.wantQueues("acme", 0, 2)
		b.must(nil, b.Woken(t.Context(), ignored, time.Now()))
		b.wantQueues("acme", 0, 1)
		time.Sleep(time.Minute) // the wake was lost
		b.wantQueues("acme", 0, 2)
	})
}

func noApprovalLiftsACriticalBudget(t *testing.T, at place) {
	b := open(t, at)
	key, a := b.park("1")
	b.wantDecide(nil, a)
	if got := b.claim(key, true, spend("", 101, tool.Critical)); got != "critical_risk" {
		t.Errorf("got %s", got)
	}
}

func anApprovalOfTheFirstReleaseCanBeTakenBack(t *testing.T, at place) {
	b := open(t, at)
	a := &pb.Approval{Id: "1", Tenant: "acme", TicketId: "1", ExpiresAt: timestamppb.New(time.Now().Add(time.Hour))}
	h := &pb.Header{Tenant: "acme", TicketId: "1"}
	b.must(b.Admit(t.Context(), &pb.Job{Permit: &pb.Permit{Header: h}, Decision: &pb.Sealed{KeyId: "sam"}}))
	b.must(b.Park(t.Context(), ledger.KeyOf(h), a))
	b.wantQueues("acme", 0, 1)
	b.must(nil, b.NameApprovers(t.Context(), (*pb.Sealed).GetKeyId))
	b.wantQueues("acme", 1, 1)
	b.wantDecision(nil, &pb.Decision{Approval: a})
}
