package halt

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
)

var (
	neverHalted = State{}
	stored      = State{Halted: true, Sequence: 1}
	resumed     = State{Sequence: 1}
)

func global(s State) snapshot { return snapshot{scopes: map[Scope]State{Everything: s}} }

// wantPoll lets the bus answer a question asked after some time.
func wantPoll(t *testing.T, w *Watch, after time.Duration, answer State, halted, lost bool) {
	t.Helper()
	time.Sleep(after)
	if gotLost := len(w.apply(time.Now(), global(answer))) > 0; gotLost != lost || w.Halted() != halted {
		t.Errorf("after %+v: halted %t and lost %t, want %t and %t", answer, w.Halted(), gotLost, halted, lost)
	}
}

func TestWatch(t *testing.T) {
	const soon, later = time.Millisecond, limit.HaltPoll
	for name, story := range map[string]func(*testing.T, *Watch){
		"silence is a halt": func(t *testing.T, w *Watch) {
			time.Sleep(limit.HaltStateExpiry + soon)
			if !w.Halted() {
				t.Error("not halted")
			}
			wantPoll(t, w, 0, neverHalted, false, false)
		},
		"a halt that was not heard is found": func(t *testing.T, w *Watch) {
			wantPoll(t, w, later, stored, true, false)
			wantPoll(t, w, later, resumed, false, false)
		},
		"an answer to an earlier question clears nothing": func(t *testing.T, w *Watch) {
			asked := time.Now()
			w.hear(Everything, nil)
			w.apply(asked, global(resumed))
			if !w.Halted() {
				t.Error("not halted")
			}
		},
		"a halt that the stream refused holds and is stored": func(t *testing.T, w *Watch) {
			w.hear(Everything, nil)
			wantPoll(t, w, soon, neverHalted, true, false)
			wantPoll(t, w, later, neverHalted, true, true)
			wantPoll(t, w, later, stored, true, false)
			wantPoll(t, w, later, resumed, false, false)
		},
		"a halt and its resume between two polls": func(t *testing.T, w *Watch) {
			w.hear(Everything, nil)
			wantPoll(t, w, later, resumed, false, false)
		},
		"an old resume clears no new halt": func(t *testing.T, w *Watch) {
			wantPoll(t, w, later, resumed, false, false)
			w.hear(Everything, nil)
			wantPoll(t, w, later, resumed, true, true)
		},
		"not even in a process that is just starting": func(t *testing.T, _ *Watch) {
			w := NewWatch()
			w.hear(Everything, nil)
			wantPoll(t, w, soon, resumed, true, false)
			wantPoll(t, w, later, State{Halted: true, Sequence: 3}, true, false)
			wantPoll(t, w, later, State{Sequence: 3}, false, false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := NewWatch()
				wantPoll(t, w, 0, neverHalted, false, false)
				story(t, w)
			})
		})
	}
}

func TestACallIsEitherListedOrNeverStarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, finish := NewWatch(), make(chan struct{})
		guarded := w.Guard(func(context.Context, tool.Call) ([]value.Row, error) {
			<-finish
			return nil, nil
		})
		call := func() error {
			_, err := guarded(t.Context(), tool.Call{Tool: tool.SendReply})
			return err
		}
		if err := call(); !errors.Is(err, ErrHalted) {
			t.Errorf("before the bus answered: %v", err)
		}

		first := make(chan error)
		go func() { first <- errors.Join(w.Wait(t.Context(), ""), call()) }()
		synctest.Wait()
		w.apply(time.Now(), snapshot{})
		synctest.Wait()
		w.hear(Everything, nil)
		if err := call(); !errors.Is(err, ErrHalted) || len(w.InFlight()) != 1 {
			t.Errorf("after the halt: %v, with %v in flight", err, w.InFlight())
		}
		close(finish)
		if err := <-first; err != nil || len(w.InFlight()) != 0 {
			t.Errorf("the first call gave %v and left %v", err, w.InFlight())
		}
	})
}

func TestScopes(t *testing.T) {
	for subject, want := range map[Scope]string{
		"interlock.halt":                         "wait wait wait",
		"interlock.halt.tenant.acme":             "wait wait go",
		"interlock.halt.tool.refund":             "person go person",
		"interlock.halt.tenant.acme.tool.refund": "person go go",
		"interlock.halt.acme":                    "wait wait wait",
		"interlock.halt.tenant":                  "wait wait wait",
	} {
		synctest.Test(t, func(t *testing.T) {
			w := NewWatch()
			w.apply(time.Now(), snapshot{})
			w.hear(subject, nil)
			var got []string
			for _, call := range [][2]string{{"acme", "refund"}, {"acme", "track"}, {"loja", "refund"}} {
				err := w.gate(call[0], call[1])
				switch {
				case err == nil:
					got = append(got, "go")
				case errors.Is(err, ErrHalted):
					got = append(got, "wait")
				default:
					got = append(got, "person")
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: got %v, want %s", string(subject), got, want)
			}
		})
	}
}
