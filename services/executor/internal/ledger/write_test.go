package ledger_test

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

const leaseLength = 10 * time.Second

// claimed returns a job whose one write holds a once key and all of a budget, both named for its ticket.
func (b book) claimed(ticket string) ledger.Key {
	b.t.Helper()
	key := b.admit("acme", ticket)
	b.wantClaim("claimed", key, rulingOf(ticket))
	return key
}

func rulingOf(ticket string) policy.Ruling {
	ruling := spend(ticket, 100, tool.High)
	ruling.OnceKey = ticket
	return ruling
}

// record stores the result of a job's first write.
func (b book) record(key ledger.Key, result *pb.WriteResult) *ledger.LateResult {
	b.t.Helper()
	late, err := b.Record(b.t.Context(), key, effect(0).Step, result, rulingOf(key.Ticket))
	b.must(nil, err)
	return late
}

func (b book) wantBegin(want bool, key ledger.Key, repeatWithin time.Duration) {
	b.t.Helper()
	if _, begun, err := b.Begin(b.t.Context(), key, effect(0), time.Now().Add(leaseLength), repeatWithin); begun != want || err != nil {
		b.t.Errorf("%v: begun = %t (%v), want %t", key, begun, err, want)
	}
}

func (b book) wantWithdraw(want string, key ledger.Key, failure string) {
	b.t.Helper()
	if result, _, err := b.Withdraw(b.t.Context(), key, effect(0).Step, failure); result.GetFailure() != want || err != nil {
		b.t.Errorf("%v: got %v (%v), want the failure %q", key, result, err, want)
	}
}

func (b book) wantAbort(want outcome.Reason, key ledger.Key) *pb.Job {
	b.t.Helper()
	job := b.must(b.Abort(b.t.Context(), key, &outcome.Stop{Reason: outcome.KeptFailing}))
	if job.Outcome.Reason != string(want) {
		b.t.Errorf("%v: got %v, want %s", key, job.Outcome, want)
	}
	return job
}

func oneReplicaBeginsAWriteThatCannotBeRepeated(t *testing.T, at place) {
	replicas := []book{open(t, at), open(t, at)}
	key := replicas[0].claimed("1")
	var attempts atomic.Int32
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if _, begun, err := replicas[i%2].Begin(t.Context(), key, effect(0), time.Now().Add(leaseLength), 0); err != nil {
				t.Error(err)
			} else if begun {
				attempts.Add(1)
			}
		})
	}
	all.Wait()
	if attempts.Load() != 1 {
		t.Errorf("%d attempts", attempts.Load())
	}
	if _, begun, err := replicas[1].Begin(t.Context(), key, effect(0), time.Now().Add(-time.Hour), 0); begun || err != nil {
		t.Errorf("for a replica whose clock is behind, begun = %t (%v)", begun, err)
	}
}

func aKeysLifetimeRunsFromTheFirstAttemptInDoubt(t *testing.T, at place) {
	synctest.Test(t, func(t *testing.T) {
		b := open(t, at)
		key := b.claimed("1")
		b.wantBegin(true, key, time.Hour)
		b.wantWithdraw("", key, "")
		time.Sleep(2 * time.Hour)
		b.wantBegin(true, key, time.Hour)
		time.Sleep(time.Hour - leaseLength - time.Second)
		b.wantBegin(true, key, time.Hour)
		time.Sleep(time.Second) // an attempt could now arrive as the key is forgotten
		b.wantBegin(false, key, time.Hour)
	})
}

func aRefusalIsFinalOnlyIfNoAttemptIsInDoubt(t *testing.T, at place) {
	b := open(t, at)
	sure, unsure := b.claimed("1"), b.claimed("2")
	b.wantBegin(true, sure, 0)
	b.wantWithdraw("", sure, "")
	b.wantBegin(true, sure, 0)
	b.wantWithdraw("400", sure, "400")
	b.wantBegin(false, sure, time.Hour)
	b.wantAbort(outcome.KeptFailing, sure)

	b.wantBegin(true, unsure, time.Hour)
	b.wantBegin(true, unsure, time.Hour)
	b.wantWithdraw("", unsure, "400")
	b.wantAbort(outcome.UnknownResult, unsure)
}

// settle calls audit between Settle's first look at the job and its transaction.
func (b book) settle(job *pb.Job, happened bool, audit func() error) error {
	b.t.Helper()
	name := seal.User("sam")
	signers, keys := sealtest.Keys(b.t, b.t.TempDir(), name)
	sealed, _ := signers[name].Seal(&pb.Settlement{Id: ledger.Describe(job).GetId(), Happened: happened})
	settlement, err := seal.Open[*pb.Settlement](keys, sealed)
	b.must(nil, err)
	return b.Settle(b.t.Context(), ledger.KeyOf(job.Permit.Header), settlement, audit)
}

// wantSettle takes a phrase of the error, or "" for none.
func (b book) wantSettle(want string, job *pb.Job, happened bool, auditErr error) {
	b.t.Helper()
	err := b.settle(job, happened, func() error { return auditErr })
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		b.t.Errorf("got %v, want %q", err, want)
	}
}

func (b book) wantUnsettled(want int, tenants ...string) {
	b.t.Helper()
	if jobs, err := b.Unsettled(b.t.Context(), tenants, ""); len(jobs) != want || err != nil {
		b.t.Errorf("%v: %d unsettled (%v), want %d", tenants, len(jobs), err, want)
	}
}

func aWriteInDoubtIsSettledOnceAfterItsLease(t *testing.T, at place) {
	synctest.Test(t, func(t *testing.T) {
		b := open(t, at)
		first, second := b.claimed("1"), b.claimed("2")
		b.wantBegin(true, first, 0)
		b.wantBegin(true, second, 0)
		b.record(second, &pb.WriteResult{Pending: "202"})
		b.wantUnsettled(0, "acme")
		unknown, pending := b.wantAbort(outcome.UnknownResult, first), b.wantAbort(outcome.PendingResult, second)
		b.wantUnsettled(0, "loja")
		b.wantUnsettled(0)

		time.Sleep(leaseLength - time.Second)
		b.wantSettle("may still be sending", unknown, false, nil)
		time.Sleep(time.Second)
		b.wantSettle("the bus is down", unknown, false, errors.New("the bus is down"))
		b.wantUnsettled(2, "loja", "acme")

		b.wantSettle("", unknown, false, nil)
		b.wantSettle("", pending, true, nil)
		b.wantSettle("already been settled", pending, false, nil)
		b.wantUnsettled(0, "acme")
		b.wantClaim("claimed", b.admit("acme", "3"), once("1"), spend("1", 100, tool.High))
		b.wantClaim("already_done", b.admit("acme", "4"), once("2"))
		b.wantClaim("needs_approval", b.admit("acme", "5"), spend("2", 1, tool.High))
	})
}

func replicasCanStartTogether(t *testing.T, at place) {
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			l, err := at(t.Context())
			if err == nil {
				err = l.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}
