package ledger_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

func aLateSuccessTakesItsOnceKeyBack(t *testing.T, at opener) {
	l := open(t, at)
	key, ended := l.endedInDoubt("1", 1)
	l.wantSettle("", ended, false, nil)
	second := l.add("acme", "2")
	l.wantFreeze("frozen", second, once("1"))
	if got, want := l.comeBack(key, "done"), "news settlement 2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	l.wantAlreadyDone(second, "1")
	l.wantAbort(outcome.KeptFailing, second)
	l.wantReserved(true, "1")

	replaced, _ := l.endedInDoubt("3", 2)
	l.comeBack(replaced, "failed")
	redriven := l.attempt("3", 2)
	l.wantFreeze("frozen", redriven, once("3"))
	l.comeBack(replaced, "done")
	l.wantAlreadyDone(redriven, "3")
}

// wantAlreadyDone checks that a frozen job may not begin its write with the given once key.
func (l testLedger) wantAlreadyDone(key ledger.Key, onceKey string) {
	l.t.Helper()
	attempt := ledger.WriteAttempt{Effect: effect(0), OnceKey: onceKey, Lease: time.Now().Add(time.Minute)}
	_, begun, err := l.BeginAttempt(l.t.Context(), key, attempt)
	if stop, stopped := outcome.AsStop(err); begun || !stopped || stop.Reason != outcome.AlreadyDone {
		l.t.Errorf("%v: beginning the write gives %t, %v", key, begun, err)
	}
}

func aOnceKeyThatIsTakenDuringTheAuditIsAuditedToo(t *testing.T, at opener) {
	l := open(t, at)
	first, ended := l.endedInDoubt("1", 1)
	l.wantSettle("", ended, false, nil)
	second, ended := l.endedInDoubt("2", 1)
	l.wantSettle("", ended, false, nil)

	var takenBy []string
	_, err := l.RecordResult(t.Context(), first, effect(0).Step, &pb.WriteResult{}, once("shared"), func(late *ledger.LateResult) error {
		takenBy = append(takenBy, late.OnceKeyTakenBy)
		_, err := l.RecordResult(t.Context(), second, effect(0).Step, &pb.WriteResult{}, once("shared"), audited)
		return err
	})
	if want := []string{"", "2"}; err != nil || !slices.Equal(takenBy, want) {
		t.Errorf("audited %q with the error %v, want %q", takenBy, err, want)
	}
}

func aLateSuccessHoldsItsOnceKeyThoughItsAuditFails(t *testing.T, at opener) {
	l := open(t, at)
	key, ended := l.endedInDoubt("1", 2)
	l.wantSettle("", ended, false, nil)
	busDown := errors.New("the bus is down")
	_, err := l.RecordResult(t.Context(), key, effect(0).Step, &pb.WriteResult{}, rulingOf("1"), func(*ledger.LateResult) error {
		l.wantReserved(true, "1")
		return busDown
	})
	if !errors.Is(err, busDown) {
		t.Errorf("got the error %v", err)
	}
	l.wantReserved(true, "1")
	if got, want := l.comeBack(key, "done"), "news settlement"; got != want {
		t.Errorf("the other attempt's answer is %q, want %q", got, want)
	}

	replaced, _ := l.endedInDoubt("2", 2)
	l.comeBack(replaced, "failed")
	redriven := l.attempt("2", 2)
	l.wantFreeze("frozen", redriven, rulingOf("2"))
	l.leaveInDoubt(redriven)
	ended = l.wantAbort(outcome.UnknownResult, redriven)
	_, err = l.RecordResult(t.Context(), replaced, effect(0).Step, &pb.WriteResult{}, rulingOf("2"), func(*ledger.LateResult) error {
		return busDown
	})
	if !errors.Is(err, busDown) {
		t.Errorf("got the error %v", err)
	}
	l.wantSettle("", ended, false, nil)
	l.wantReserved(true, "2")
}

func aSuccessOutweighsAFailureWhileTheJobRuns(t *testing.T, at opener) {
	l := open(t, at)
	key := l.add("acme", "1")
	l.wantFreeze("frozen", key, rulingOf("1"))
	l.wantBegin(true, key, time.Hour)
	l.wantBegin(true, key, time.Hour)
	l.comeBack(key, "failed")
	l.comeBack(key, "done")
	l.wantAbort(outcome.PartlyDone, key)
	l.wantReserved(true, "1")
}

// pay takes a job through a write with the given once key, to its end.
func (l testLedger) pay(key ledger.Key, onceKey string) {
	l.t.Helper()
	l.wantFreeze("frozen", key, once(onceKey))
	l.must(nil, l.tryWrite(key, 0))
	l.record(key, &pb.WriteResult{})
	l.must(l.Finish(l.t.Context(), key, &pb.Outcome{Status: outcome.Resolved, Effects: []*pb.Effect{effect(0)}}))
}

func noLateResultFreesAnotherPaymentsOnceKey(t *testing.T, at opener) {
	l := open(t, at)
	settled, ended := l.endedInDoubt("1", 2)
	l.wantSettle("", ended, false, nil)
	l.pay(l.add("acme", "2"), "1")
	l.comeBack(settled, "pending")
	l.comeBack(settled, "failed")
	l.wantFreeze("already_done", l.add("acme", "after another ticket"), once("1"))

	replaced, _ := l.endedInDoubt("3", 2)
	l.comeBack(replaced, "failed")
	l.pay(l.attempt("3", 2), "another payment")
	_, err := l.Erase(t.Context(), "acme", []string{"3"})
	l.must(nil, err)
	l.comeBack(replaced, "pending")
	l.wantFreeze("already_done", l.add("acme", "after another attempt"), once("another payment"))
}
