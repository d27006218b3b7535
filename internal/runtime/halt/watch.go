package halt

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Watch is one process's knowledge of the halts. It counts as halted until the bus says otherwise.
type Watch struct {
	halted atomic.Bool
	// narrow holds the tenants and tools that are halted. It is replaced, and never changed.
	narrow atomic.Pointer[map[Scope]bool]
	// confirmed is when the latest snapshot was known to be true.
	confirmed atomic.Pointer[time.Time]

	// mu makes hearing a halt and starting a call exclusive, so that each call
	// either is listed in the confirmation or never starts.
	mu       sync.Mutex
	inFlight map[*pb.CallInFlight]bool
	stored   snapshot
	// heard holds the halts that were broadcast and have not yet been seen in the stream.
	heard map[Scope]broadcast
	// polled is closed and replaced after each poll.
	polled chan struct{}
}

// A broadcast is a halt that was heard on its subject.
type broadcast struct {
	at time.Time
	// after is the scope's last halt that was known to be stored at the time.
	after  uint64
	reason string
}

// NewWatch returns a Watch that is halted.
func NewWatch() *Watch {
	w := &Watch{inFlight: map[*pb.CallInFlight]bool{}, heard: map[Scope]broadcast{}, polled: make(chan struct{})}
	w.halted.Store(true)
	w.narrow.Store(&map[Scope]bool{})
	w.confirmed.Store(&time.Time{})
	return w
}

// Start follows the halts until ctx ends. It calls confirm each time that it has heard one.
// A broadcast halts the process at once, and polling the stream catches the broadcasts that were missed.
func (w *Watch) Start(ctx context.Context, client *bus.Client, confirm func()) error {
	stream, err := client.Stream(ctx, bus.HaltStream)
	if err != nil {
		return fmt.Errorf("opening the halt stream: %w", err)
	}
	// These handlers don't recover from a panic: a process that failed to take in a halt must not go on.
	onHalt := func(msg *nats.Msg) {
		w.hear(Scope(msg.Subject), msg.Data)
		confirm()
	}
	// A resume is only a hint to poll early, so one that doesn't fit in the channel is dropped.
	resumed := make(chan struct{}, 1)
	onResume := func(*nats.Msg) {
		select {
		case resumed <- struct{}{}:
		default:
		}
	}
	for subject, handler := range map[string]nats.MsgHandler{bus.Halt: onHalt, bus.NarrowHalts: onHalt, bus.Resume: onResume} {
		if _, err := client.NATS.Subscribe(subject, handler); err != nil {
			return fmt.Errorf("subscribing to %s: %w", subject, err)
		}
	}
	w.poll(ctx, client, stream)
	go func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-resumed:
			case <-time.After(limit.HaltPoll):
			}
			w.poll(ctx, client, stream)
		}
	}()
	return nil
}

func (w *Watch) hear(scope Scope, body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	b := broadcast{at: time.Now(), after: w.stored.scopes[scope].Sequence, reason: Reason(body)}
	if w.confirmed.Load().IsZero() { // nothing is known yet, so any resumed halt may be an older one
		b.after = math.MaxUint64
	}
	w.heard[scope] = b
	w.setFlags()
}

// setFlags updates halted and narrow, which are read without the lock.
func (w *Watch) setFlags() {
	halts := map[Scope]bool{}
	for scope := range w.heard {
		halts[scope.canonical()] = true
	}
	for scope, s := range w.stored.scopes {
		if s.Halted {
			halts[scope.canonical()] = true
		}
	}
	w.halted.Store(halts[Everything])
	before := *w.narrow.Swap(&halts)
	if !maps.Equal(before, halts) {
		slog.Info("halt state changed", "halted", halts[Everything], "halts", slices.Sorted(maps.Keys(halts)))
	}
}

func (w *Watch) poll(ctx context.Context, client *bus.Client, stream jetstream.Stream) {
	ctx, cancel := context.WithTimeout(ctx, limit.HaltStateExpiry)
	defer cancel()
	w.mu.Lock()
	asked, previous := time.Now(), w.stored
	w.mu.Unlock()
	now, err := readSnapshot(ctx, stream, client.Keys, previous)
	if err != nil {
		return // Halted turns true by itself once the last answer is too old
	}
	age, err := staleness(ctx, stream, now)
	if err != nil {
		return
	}
	for scope, reason := range w.apply(asked.Add(-age), now) {
		if _, err := client.Publish(ctx, string(scope), []byte(reason)); err != nil {
			slog.Error("the stream refuses the halt; staying halted", "error", err)
		}
	}
}

// apply takes in a snapshot that was true at the time asked. It returns each halt, with its reason, that was
// broadcast long enough before and is still not in the stream. The caller publishes those again.
func (w *Watch) apply(asked time.Time, now snapshot) map[Scope]string {
	w.mu.Lock()
	defer w.mu.Unlock()
	lost := map[Scope]string{}
	for scope, b := range w.heard {
		switch s := now.scopes[scope]; {
		case !asked.After(b.at): // the snapshot is older than the broadcast
		case s.Halted || s.Sequence > b.after:
			delete(w.heard, scope)
		case asked.Sub(b.at) >= limit.HaltPoll/2:
			lost[scope] = b.reason
		}
	}
	w.stored = now
	w.setFlags()
	w.confirmed.Store(&asked)
	close(w.polled)
	w.polled = make(chan struct{})
	return lost
}

// Halted reports whether the process must not act at all: it has the halt, or can't be sure that there is none.
func (w *Watch) Halted() bool {
	return w.halted.Load() || time.Since(*w.confirmed.Load()) > limit.HaltStateExpiry
}

// Stops reports whether the process must not act for a tenant.
func (w *Watch) Stops(tenant string) bool {
	return w.Halted() || (*w.narrow.Load())[ScopeOf(tenant, "")]
}

// Wait returns once the process may act for a tenant, or with an error once ctx has ended.
// With no tenant, it waits out only the global halt.
func (w *Watch) Wait(ctx context.Context, tenant string) error {
	for ctx.Err() == nil {
		w.mu.Lock()
		halted, polled := w.Stops(tenant), w.polled
		w.mu.Unlock()
		if !halted {
			return nil
		}
		select {
		case <-polled:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
