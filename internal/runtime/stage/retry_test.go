package stage

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A timedHalt holds until a moment on the test's clock.
type timedHalt struct{ until time.Time }

func (h *timedHalt) Stops(string) bool { return time.Now().Before(h.until) }

func (h *timedHalt) Wait(ctx context.Context, _ string) error {
	time.Sleep(time.Until(h.until))
	return ctx.Err()
}

type comeBackIn time.Duration

func (comeBackIn) Error() string               { return "too many requests" }
func (c comeBackIn) RetryAfter() time.Duration { return time.Duration(c) }

// A trial is one delivery of a task whose attempts do as they are told.
type trial struct {
	halt timedHalt
	stop context.CancelFunc
	// attempts counts the calls of Do, and why is what GiveUp was told.
	attempts int
	why      *outcome.Stop
}

func TestRetries(t *testing.T) {
	broken := errors.New("the back end is down")
	always := func(err error) func(*trial) error { return func(*trial) error { return err } }
	atFirst := func(times int, do func(*trial) error) func(*trial) error {
		return func(tr *trial) error {
			if tr.attempts > times {
				return nil
			}
			return do(tr)
		}
	}
	const allBackoffs = 6 * time.Second // 0.4 + 0.8 + 1.6 + 3.2

	for name, c := range map[string]struct {
		do          func(*trial) error
		deliveries  uint64
		noGiveUp    bool
		giveUpFails bool

		want     result
		attempts int
		took     time.Duration
		reason   outcome.Reason
		cause    string
	}{
		"a success":          {do: always(nil), want: handled, attempts: 1},
		"failures that pass": {do: atFirst(2, always(broken)), want: handled, attempts: 3, took: 1200 * time.Millisecond},
		"failures that last": {
			do: always(broken), want: givenUp, attempts: limit.Failures, took: allBackoffs,
			reason: outcome.KeptFailing, cause: "at the risk stage: the back end is down",
		},
		"failures with no way to give up": {do: always(broken), noGiveUp: true, want: failed, attempts: limit.Failures, took: allBackoffs},
		"giving up fails too": {
			do: always(broken), giveUpFails: true, want: failed, attempts: limit.Failures, took: 2 * allBackoffs, reason: outcome.KeptFailing,
		},
		"a panic is a failure, and its value is left out": {
			do: func(*trial) error { panic("the customer's words") }, want: givenUp, attempts: limit.Failures, took: allBackoffs,
			reason: outcome.KeptFailing, cause: "panic of type string",
		},
		"a back end says when to come back": {do: atFirst(1, always(comeBackIn(20*time.Second))), want: handled, attempts: 2, took: 20 * time.Second},
		"a back end asks for too long a wait": {
			do: always(comeBackIn(limit.LongestRetryAfter + time.Second)), want: givenUp, attempts: 1, reason: outcome.KeptFailing,
		},
		"waiting for another process is no failure":  {do: atFirst(50, always(ErrWait)), want: handled, attempts: 51, took: 50 * limit.FirstBackoff},
		"a call that the halt stopped is no failure": {do: atFirst(50, always(halt.ErrHalted)), want: handled, attempts: 51},
		"an error during a halt is no failure": {
			do: atFirst(10, func(tr *trial) error {
				tr.halt.until = time.Now().Add(time.Hour)
				return broken
			}),
			want: handled, attempts: 11, took: 10 * time.Hour,
		},
		"a message that is put off": {do: always(Later(outcome.ConfigChanged)), deliveries: limit.MessageDeliveries - 1, want: postponed, attempts: 1},
		"a message that is put off too often": {
			do: always(Later(outcome.ConfigChanged)), deliveries: limit.MessageDeliveries, want: givenUp, attempts: 1, reason: outcome.ConfigChanged,
		},
		"a message that keeps crashing the process is not tried again": {
			do: always(nil), deliveries: limit.MessageDeliveries + 1, want: givenUp, reason: outcome.KeptFailing,
		},
		"the last stage tries however often it came": {do: always(nil), deliveries: limit.MessageDeliveries + 1, noGiveUp: true, want: handled, attempts: 1},
		"a stopping instance leaves a failure to another": {
			do: func(tr *trial) error {
				tr.stop()
				return broken
			},
			want: postponed, attempts: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				running, stop := context.WithCancel(t.Context())
				defer stop()
				tr := &trial{stop: stop}
				r := &runner{Source: Source{Queue: "risk"}, halt: &tr.halt, log: slog.New(slog.DiscardHandler), running: running, working: t.Context()}
				task := Task{Do: func(context.Context) error {
					tr.attempts++
					return c.do(tr)
				}}
				if !c.noGiveUp {
					task.GiveUp = func(_ context.Context, why *outcome.Stop) error {
						tr.why = why
						if c.giveUpFails {
							return broken
						}
						return nil
					}
				}

				start := time.Now()
				got := r.runTask(task, max(c.deliveries, 1))
				if took := time.Since(start); got != c.want || tr.attempts != c.attempts || took != c.took {
					t.Errorf("got %s after %d attempts and %v; want %s after %d and %v", got, tr.attempts, took, c.want, c.attempts, c.took)
				}
				why := cmp.Or(tr.why, &outcome.Stop{})
				if why.Reason != c.reason || !strings.Contains(why.Cause, c.cause) || strings.Contains(why.Cause, "customer's words") {
					t.Errorf("gave up with %v, want %s: %s", why, c.reason, c.cause)
				}
			})
		})
	}
}
