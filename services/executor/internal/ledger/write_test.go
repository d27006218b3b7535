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

// frozenJob returns a job whose one write holds a once key and all of a budget, both named for its ticket.
func (l testLedger) frozenJob(ticket string) ledger.Key {
	l.t.Helper()
	key := l.add("acme", ticket)
	l.wantFreeze("frozen", key, rulingOf(ticket))
	return key
}

func rulingOf(ticket string) policy.Ruling {
	ruling := spend(ticket, 100, tool.High)
	ruling.OnceKey = ticket
	return ruling
}

func writeAttempt(step int, lease time.Time, repeatWithin time.Duration) ledger.WriteAttempt {
	return ledger.WriteAttempt{Effect: effect(step), Lease: lease, RepeatWithin: repeatWithin}
}

// record stores the result of a job's first write.
func (l testLedger) record(key ledger.Key, result *pb.WriteResult) *ledger.LateResult {
	l.t.Helper()
	late, err := l.RecordResult(l.t.Context(), key, effect(0).Step, result, rulingOf(key.Ticket), audited)
	l.must(nil, err)
	return late
}

func (l testLedger) wantBegin(want bool, key ledger.Key, repeatWithin time.Duration) {
	l.t.Helper()
	if _, begun, err := l.BeginAttempt(l.t.Context(), key, writeAttempt(0, time.Now().Add(leaseLength), repeatWithin)); begun != want || err != nil {
		l.t.Errorf("%v: begun = %t (%v), want %t", key, begun, err, want)
	}
}

func (l testLedger) wantWithdraw(want string, key ledger.Key, failure string) {
	l.t.Helper()
	if result, _, err := l.WithdrawAttempt(l.t.Context(), key, effect(0).Step, failure, audited); result.GetFailure() != want || err != nil {
		l.t.Errorf("%v: got %v (%v), want the failure %q", key, result, err, want)
	}
}

func (l testLedger) wantAbort(want outcome.Reason, key ledger.Key) *pb.Job {
	l.t.Helper()
	job := l.must(l.Abort(l.t.Context(), key, &outcome.Stop{Reason: outcome.KeptFailing}))
	if job.Outcome.Reason != string(want) {
		l.t.Errorf("%v: got %v, want %s", key, job.Outcome, want)
	}
	return job
}

func oneReplicaBeginsAWriteThatCannotBeRepeated(t *testing.T, at opener) {
	replicas := []testLedger{open(t, at), open(t, at)}
	key := replicas[0].frozenJob("1")
	var attempts atomic.Int32
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if _, begun, err := replicas[i%2].BeginAttempt(t.Context(), key, writeAttempt(0, time.Now().Add(leaseLength), 0)); err != nil {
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
	if _, begun, err := replicas[1].BeginAttempt(t.Context(), key, writeAttempt(0, time.Now().Add(-time.Hour), 0)); begun || err != nil {
		t.Errorf("for a replica whose clock is behind, begun = %t (%v)", begun, err)
	}
}

func aKeysLifetimeRunsFromTheFirstAttemptInDoubt(t *testing.T, at opener) {
	synctest.Test(t, func(t *testing.T) {
		l := open(t, at)
		key := l.frozenJob("1")
		l.wantBegin(true, key, time.Hour)
		l.wantWithdraw("", key, "")
		time.Sleep(2 * time.Hour)
		l.wantBegin(true, key, time.Hour)
		time.Sleep(time.Hour - leaseLength - time.Second)
		l.wantBegin(true, key, time.Hour)
		time.Sleep(time.Second) // an attempt could now arrive as the key is forgotten
		l.wantBegin(false, key, time.Hour)
	})
}

func aRefusalIsFinalOnlyIfNoAttemptIsInDoubt(t *testing.T, at opener) {
	l := open(t, at)
	sure, unsure := l.frozenJob("1"), l.frozenJob("2")
	l.wantBegin(true, sure, 0)
	l.wantWithdraw("", sure, "")
	l.wantBegin(true, sure, 0)
	l.wantWithdraw("400", sure, "400")
	l.wantBegin(false, sure, time.Hour)
	l.wantAbort(outcome.KeptFailing, sure)

	l.wantBegin(true, unsure, time.Hour)
	l.wantBegin(true, unsure, time.Hour)
	l.wantWithdraw("", unsure, "400")
	l.wantAbort(outcome.UnknownResult, unsure)
}

// settle calls audit between Settle's first look at the job and its transaction.
func (l testLedger) settle(job *pb.Job, happened bool, audit func() error) error {
	l.t.Helper()
	name := seal.User("sam")
	signers, keys := sealtest.Keys(l.t, l.t.TempDir(), name)
	sealed, _ := signers[name].Seal(&pb.Settlement{Id: ledger.DescribeUnsettled(job).GetId(), Happened: happened})
	settlement, err := seal.Open[*pb.Settlement](keys, sealed)
	l.must(nil, err)
	return l.Settle(l.t.Context(), ledger.KeyOf(job.Permit.Header), settlement, audit)
}

// wantSettle takes a phrase of the error, or "" for none.
func (l testLedger) wantSettle(want string, job *pb.Job, happened bool, auditErr error) {
	l.t.Helper()
	err := l.settle(job, happened, func() error { return auditErr })
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		l.t.Errorf("got %v, want %q", err, want)
	}
}

func (l testLedger) wantUnsettled(want int, tenants ...string) {
	l.t.Helper()
	if jobs, err := l.Unsettled(l.t.Context(), tenants, ""); len(jobs) != want || err != nil {
		l.t.Errorf("%v: %d unsettled (%v), want %d", tenants, len(jobs), err, want)
	}
}

func aWriteInDoubtIsSettledOnceAfterItsLease(t *testing.T, at opener) {
	synctest.Test(t, func(t *testing.T) {
		l := open(t, at)
		first, second := l.frozenJob("1"), l.frozenJob("2")
		l.wantBegin(true, first, 0)
		l.wantBegin(true, second, 0)
		l.record(second, &pb.WriteResult{Pending: "202"})
		l.wantUnsettled(0, "acme")
		unknown, pending := l.wantAbort(outcome.UnknownResult, first), l.wantAbort(outcome.PendingResult, second)
		l.wantUnsettled(0, "loja")
		l.wantUnsettled(0)

		time.Sleep(leaseLength - time.Second)
		l.wantSettle("may still be sending", unknown, false, nil)
		time.Sleep(time.Second)
		l.wantSettle("the bus is down", unknown, false, errors.New("the bus is down"))
		l.wantUnsettled(2, "loja", "acme")

		l.wantSettle("", unknown, false, nil)
		l.wantSettle("", pending, true, nil)
		l.wantSettle("already been settled", pending, false, nil)
		l.wantUnsettled(0, "acme")
		l.wantFreeze("frozen", l.add("acme", "3"), once("1"), spend("1", 100, tool.High))
		l.wantFreeze("already_done", l.add("acme", "4"), once("2"))
		l.wantFreeze("needs_approval", l.add("acme", "5"), spend("2", 1, tool.High))
	})
}

func replicasCanStartTogether(t *testing.T, at opener) {
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			l, err := at(t.Context())
			if err != nil {
				t.Error(err)
				return
			}
			if err := l.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}
