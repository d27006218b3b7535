package ledger_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/policy"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// A testLedger is a ledger whose unexpected errors fail the test.
type testLedger struct {
	*ledger.Ledger
	t *testing.T
}

func open(t *testing.T, at opener) testLedger {
	t.Helper()
	l, err := at(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return testLedger{l, t}
}

func (l testLedger) must(job *pb.Job, err error) *pb.Job {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
	return job
}

func (l testLedger) add(tenant, ticket string) ledger.Key {
	l.t.Helper()
	h := &pb.Header{Tenant: tenant, TicketId: ticket}
	l.must(l.Add(l.t.Context(), &pb.Job{Permit: &pb.Permit{Header: h}}))
	return ledger.KeyOf(h)
}

func effect(i int) *pb.Effect { return &pb.Effect{Step: fmt.Sprint("step_", i), Tool: "refund"} }

// freeze tries a plan with one effect for each ruling, and says what came of it.
func (l testLedger) freeze(key ledger.Key, approved bool, rulings ...policy.Ruling) string {
	var w ledger.Authorization
	if approved {
		w.Decision = cmp.Or(l.must(l.Job(l.t.Context(), key)).Decision, &pb.Sealed{})
	}
	return l.freezeWith(key, w, rulings...)
}

func (l testLedger) freezeWith(key ledger.Key, w ledger.Authorization, rulings ...policy.Ruling) string {
	r := plansim.Result{Simulation: &pb.Simulation{}, Rulings: rulings}
	for i := range rulings {
		r.Simulation.Effects = append(r.Simulation.Effects, effect(i))
	}
	job, err := l.Freeze(l.t.Context(), key, r, w)
	switch stop, stopped := outcome.AsStop(err); {
	case stopped:
		return string(stop.Reason)
	case errors.Is(err, ledger.ErrNeedsApproval):
		return "needs_approval"
	case err != nil:
		return err.Error()
	case job.Frozen == nil:
		return "not_frozen"
	default:
		return "frozen"
	}
}

func (l testLedger) wantFreeze(want string, key ledger.Key, rulings ...policy.Ruling) {
	l.t.Helper()
	if got := l.freeze(key, false, rulings...); got != want {
		l.t.Errorf("%v: got %s, want %s", key, got, want)
	}
}

func once(key string) policy.Ruling { return policy.Ruling{Risk: tool.Medium, OnceKey: key} }

func spend(customer string, amount int64, over tool.Risk) policy.Ruling {
	budget := &policy.Budget{Name: "daily", Window: 24 * time.Hour, Max: 100, Risk: over}
	return policy.Ruling{Risk: tool.Medium, Charges: []policy.Charge{{Budget: budget, Customer: customer, Amount: amount}}}
}

func competingReplicasNeverOverspend(t *testing.T, at opener) {
	replicas := []testLedger{open(t, at), open(t, at)}
	for name, c := range map[string]struct {
		ruling policy.Ruling
		want   map[string]int
	}{
		"a once key":        {once("p1"), map[string]int{"frozen": 1, "already_done": 7}},
		"a High budget":     {spend("c1", 30, tool.High), map[string]int{"frozen": 3, "needs_approval": 5}},
		"a Critical budget": {spend("", 50, tool.Critical), map[string]int{"frozen": 2, "critical_risk": 6}},
	} {
		for round := range 10 { // one round may happen to take turns
			tenant := fmt.Sprint(name, round)
			if got := compete(replicas, tenant, c.ruling); !maps.Equal(got, c.want) {
				t.Errorf("%s: got %v, want %v", name, got, c.want)
			}
		}
	}
}

// compete counts what comes of eight tickets that freeze at once.
func compete(replicas []testLedger, tenant string, ruling policy.Ruling) map[string]int {
	results := make([]string, 8)
	var keys []ledger.Key
	for i := range results {
		keys = append(keys, replicas[0].add(tenant, fmt.Sprint(i)))
	}
	var wg sync.WaitGroup
	for i, key := range keys {
		wg.Go(func() { results[i] = replicas[i%len(replicas)].freeze(key, false, ruling) })
	}
	wg.Wait()
	counts := map[string]int{}
	for _, result := range results {
		counts[result]++
	}
	return counts
}

func aFreezeIsAllOrNothingAndSafeToRepeat(t *testing.T, at opener) {
	l := open(t, at)
	l.wantFreeze("frozen", l.add("acme", "1"), once("p1"), spend("c1", 60, tool.High))
	l.wantFreeze("frozen", l.add("acme", "1"), once("p1"), spend("c1", 60, tool.High))
	l.wantFreeze("already_done", l.add("acme", "2"), once("p2"), spend("c1", 40, tool.High), once("p1"))
	l.wantFreeze("needs_approval", l.add("acme", "3"), once("p2"), spend("c1", 20, tool.High), spend("c1", 21, tool.High))
	l.wantFreeze("frozen", l.add("acme", "4"), once("p2"), spend("c1", 40, tool.High))
	l.wantFreeze("frozen", l.add("acme", "5"), spend("c2", 100, tool.High))
	l.wantFreeze("frozen", l.add("loja", "1"), once("p1"), spend("c1", 100, tool.High))
}

func aBudgetsWindowSlides(t *testing.T, at opener) {
	synctest.Test(t, func(t *testing.T) {
		l := open(t, at)
		l.wantFreeze("frozen", l.add("acme", "1"), spend("", 100, tool.High))
		time.Sleep(24*time.Hour - time.Second)
		l.wantFreeze("needs_approval", l.add("acme", "2"), spend("", 1, tool.High))
		time.Sleep(time.Second)
		l.wantFreeze("frozen", l.add("acme", "2"), spend("", 100, tool.High))
	})
}

func abortFreesOnlyWhatSurelyDidNotHappen(t *testing.T, at opener) {
	for name, c := range map[string]struct {
		result       *pb.WriteResult
		reason       outcome.Reason
		effects      int
		secondTicket string
	}{
		"failed":  {&pb.WriteResult{Failure: "no row"}, outcome.KeptFailing, 0, "frozen"},
		"done":    {&pb.WriteResult{}, outcome.PartlyDone, 1, "already_done"},
		"unknown": {nil, outcome.UnknownResult, 0, "already_done"},
	} {
		t.Run(name, func(t *testing.T) {
			l, ctx := open(t, at), t.Context()
			key := l.add(name, "1")
			l.wantFreeze("frozen", key, once("begun"), once("never begun"), spend("", 100, tool.High))
			if _, _, err := l.BeginAttempt(ctx, key, writeAttempt(0, time.Now(), time.Hour)); err != nil {
				t.Fatal(err)
			}
			l.record(key, c.result)
			o := l.must(l.Abort(ctx, key, &outcome.Stop{Reason: outcome.KeptFailing})).Outcome
			if o.Reason != string(c.reason) || len(o.Effects) != c.effects {
				t.Errorf("got %v", o)
			}
			if _, _, err := l.BeginAttempt(ctx, key, writeAttempt(1, time.Now(), time.Hour)); !errors.Is(err, ledger.ErrEnded) {
				t.Errorf("a write began after the end: %v", err)
			}
			l.wantFreeze(c.secondTicket, l.add(name, "2"), once("begun"))
			l.wantFreeze("frozen", l.add(name, "3"), once("never begun"), spend("", 100, tool.High))
		})
	}
}

func whatComesLateChangesNothing(t *testing.T, at opener) {
	l, ctx := open(t, at), t.Context()
	key, late := l.add("acme", "1"), &outcome.Stop{Reason: outcome.RecordsChanged}
	if _, _, err := l.BeginAttempt(ctx, key, writeAttempt(0, time.Now(), time.Hour)); err == nil {
		t.Error("a write began before the freeze")
	}
	l.wantFreeze("frozen", key, once("p1"))
	if job := l.must(l.Decline(ctx, key, late)); job.Outcome != nil {
		t.Error("a frozen job was declined")
	}
	for _, failure := range []string{"", "a slower replica's"} {
		_, _, err := l.BeginAttempt(ctx, key, writeAttempt(0, time.Now(), time.Hour))
		l.must(nil, err)
		l.record(key, &pb.WriteResult{Failure: failure})
	}
	l.must(l.Finish(ctx, key, &pb.Outcome{Status: outcome.Resolved, Effects: []*pb.Effect{effect(0)}}))
	job := l.must(l.Abort(ctx, key, late))
	if job.Outcome.Status != outcome.Resolved || len(job.Writes) != 1 || job.Writes[0].Result.Failure != "" {
		t.Errorf("got %v", job)
	}
	l.wantFreeze("already_done", l.add("acme", "2"), once("p1"))
}
