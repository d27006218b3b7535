package halt

import (
	"context"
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
	// confirmed is when the bus was last asked a question that it answered.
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
func (w *Watch) Start(ctx context.Context, p *bus.Client, confirm func()) error {
	stream, err := p.Stream(ctx, bus.HaltStream)
	if err != nil {
		return err
	}
	for _, subject := range []string{bus.Halt, bus.NarrowHalts} {
		if _, err := p.NATS.Subscribe(subject, func(msg *nats.Msg) { w.hear(Scope(msg.Subject), msg.Data); confirm() }); err != nil {
			return err
		}
	}
	// A resume is only a hint to poll early, so those that don't fit may be lost.
	news := make(chan *nats.Msg, 1)
	if _, err := p.NATS.Subscribe(bus.Resume, func(msg *nats.Msg) {
		select {
		case news <- msg:
		default:
		}
	}); err != nil {
		return err
	}
	w.poll(ctx, p, stream)
	go func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-news:
			case <-time.After(limit.HaltPoll):
			}
			w.poll(ctx, p, stream)
		}
	}()
	return nil
}

func (w *Watch) hear(scope Scope, body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	b := broadcast{time.Now(), w.stored.scopes[scope].Sequence, Reason(body)}
	if w.confirmed.Load().IsZero() { // nothing is known yet, so any resumed halt may be an older one
		b.after = math.MaxUint64
	}
	w.heard[scope] = b
	w.setFlags()
}

func (w *Watch) setFlags() {
	halts := map[Scope]bool{}
	for scope := range w.heard {
		halts[ScopeOf(scope.Names())] = true
	}
	for scope, s := range w.stored.scopes {
		if s.Halted {
			halts[ScopeOf(scope.Names())] = true
		}
	}
	w.halted.Store(halts[Everything])
	if !maps.Equal(*w.narrow.Swap(&halts), halts) {
		slog.Info("halt state changed", "halted", halts[Everything], "halts", slices.Sorted(maps.Keys(halts)))
	}
}

func (w *Watch) poll(ctx context.Context, p *bus.Client, stream jetstream.Stream) {
	ctx, cancel := context.WithTimeout(ctx, limit.HaltSilence)
	defer cancel()
	w.mu.Lock()
	asked, previous := time.Now(), w.stored
	w.mu.Unlock()
	now, err := read(ctx, stream, p.Keys, previous)
	if err != nil {
		return // silence becomes a halt by itself
	}
	age, err := staleness(ctx, stream, now)
	if err != nil {
		return
	}
	for scope, reason := range w.apply(asked.Add(-age), now) {
		if _, err := p.Publish(ctx, string(scope), []byte(reason)); err != nil {
			slog.Error("the stream refuses the halt; staying halted", "error", err)
		}
	}
}

// apply takes in the bus's answer, and returns the reasons of heard halts that the stream should have had by then.
func (w *Watch) apply(asked time.Time, now snapshot) map[Scope]string {
	w.mu.Lock()
	defer w.mu.Unlock()
	lost := map[Scope]string{}
	for scope, b := range w.heard {
		switch s := now.scopes[scope]; {
		case !asked.After(b.at):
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
	return w.halted.Load() || time.Since(*w.confirmed.Load()) > limit.HaltSilence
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
