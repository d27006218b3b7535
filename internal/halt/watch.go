package halt

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrHalted is the result of a call that was not started.
var ErrHalted = errors.New("halted")

// A Watch is one process's knowledge of the halt. It counts as halted until the bus says otherwise.
type Watch struct {
	halted atomic.Bool
	// confirmed is when the bus was last asked a question that it answered.
	confirmed atomic.Pointer[time.Time]

	// mu makes hearing a halt and starting a call exclusive, so that each call
	// either is listed in the confirmation or never starts.
	mu       sync.Mutex
	inFlight map[*pb.CallInFlight]bool
	state    State
	// heard is the halt that was broadcast and has not yet been seen in the stream.
	heard *broadcast
	// polled is closed and replaced after each poll.
	polled chan struct{}
}

type broadcast struct {
	at time.Time
	// after is the last halt that was known to be stored at the time.
	after uint64
	body  []byte
}

// NewWatch returns a Watch that is halted.
func NewWatch() *Watch {
	w := &Watch{inFlight: map[*pb.CallInFlight]bool{}, polled: make(chan struct{})}
	w.halted.Store(true)
	w.confirmed.Store(&time.Time{})
	return w
}

// Start follows the halt until ctx ends. It calls confirm each time that it has heard one.
func (w *Watch) Start(ctx context.Context, p *bus.Party, confirm func()) error {
	stream, err := p.Stream(ctx, bus.HaltStream)
	if err != nil {
		return err
	}
	news := make(chan *nats.Msg, 1)
	if _, err := p.NATS.Subscribe(bus.Halt, func(msg *nats.Msg) { w.hear(msg.Data); confirm() }); err != nil {
		return err
	}
	// A resume is only a hint to poll early, so those that don't fit may be lost.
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

func (w *Watch) hear(body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.set(true)
	w.heard = &broadcast{at: time.Now(), after: w.state.Sequence, body: body}
	if w.confirmed.Load().IsZero() { // nothing is known yet, so any resumed halt may be an older one
		w.heard.after = math.MaxUint64
	}
}

func (w *Watch) set(halted bool) {
	if w.halted.Swap(halted) != halted && (halted || w.state.Sequence > 0) {
		slog.Info("halt state changed", "halted", halted)
	}
}

func (w *Watch) poll(ctx context.Context, p *bus.Party, stream jetstream.Stream) {
	ctx, cancel := context.WithTimeout(ctx, limit.HaltSilence)
	defer cancel()
	w.mu.Lock()
	asked, previous := time.Now(), w.state
	w.mu.Unlock()
	state, err := read(ctx, stream, p.Keys, previous)
	if err != nil {
		return // silence becomes a halt by itself
	}
	if lost := w.apply(asked, state); lost != nil {
		if _, err := p.Publish(ctx, bus.Halt, []byte(Reason(lost.body))); err != nil {
			slog.Error("the stream refuses the halt; staying halted", "error", err)
		}
	}
}

// apply takes in the bus's answer, and returns a heard halt that the stream should have had by then.
func (w *Watch) apply(asked time.Time, state State) (lost *broadcast) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch h := w.heard; {
	case h == nil || !asked.After(h.at):
	case state.Halted || state.Sequence > h.after:
		w.heard = nil
	case asked.Sub(h.at) >= limit.HaltPoll/2:
		lost = h
	}
	w.state = state
	w.set(state.Halted || w.heard != nil)
	w.confirmed.Store(&asked)
	close(w.polled)
	w.polled = make(chan struct{})
	return lost
}

// Halted reports whether the process must not act: it has the halt, or can't be sure that there is none.
func (w *Watch) Halted() bool {
	return w.halted.Load() || time.Since(*w.confirmed.Load()) > limit.HaltSilence
}

// Wait returns once the process may act, or with an error once ctx has ended.
func (w *Watch) Wait(ctx context.Context) error {
	for ctx.Err() == nil {
		w.mu.Lock()
		halted, polled := w.Halted(), w.polled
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

// Enter lets a call start, unless the process is halted, and sets its Gate for a halt that comes
// while it waits for its back end. The caller leaves when the call has returned.
func (w *Watch) Enter(call *tool.Call) (leave func(), err error) { return w.enter(call, false) }

func (w *Watch) enter(call *tool.Call, harmless bool) (leave func(), err error) {
	entry := &pb.CallInFlight{Tenant: call.Tenant, TicketId: call.Ticket, Tool: call.Tool.Name, Harmless: harmless}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.gate(); err != nil {
		return nil, err
	}
	w.inFlight[entry], call.Gate = true, w.gate
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.inFlight, entry)
	}, nil
}

func (w *Watch) gate() error {
	if w.Halted() {
		return ErrHalted
	}
	return nil
}

// Guard has a Caller that changes nothing start no call while the process is halted.
func (w *Watch) Guard(next tool.Caller) tool.Caller {
	return func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		leave, err := w.enter(&call, true)
		if err != nil {
			return nil, err
		}
		defer leave()
		return next(ctx, call)
	}
}

// InFlight lists the calls that have started and not yet returned.
func (w *Watch) InFlight() []*pb.CallInFlight {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.inFlight))
}
