// Package halt stops every process with one broadcast, and starts them again with one signature.
//
// The halt stream is the truth: a scope is halted unless a signed resume follows its last
// halt there and names that halt. Clocks are never compared.
package halt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A State is what the halt stream says of one scope.
type State struct {
	Halted bool
	// The rest describes the last halt, if there ever was one. Its Reason is as the sender wrote it.
	Scope    Scope
	Sequence uint64
	StoredAt time.Time
	Reason   string
}

// Is reports whether the last halt is the one with this sequence and stamp.
func (s State) Is(sequence uint64, storedAt time.Time) bool {
	return s.Sequence == sequence && s.StoredAt.Equal(storedAt)
}

// A snapshot holds the state of each scope that was ever halted, as of the stream's last message.
type snapshot struct {
	last   State
	scopes map[Scope]State
}

// InForce returns the halts that hold, with Everything first.
func InForce(ctx context.Context, p *bus.Client) (halts []State, err error) {
	stream, err := p.Stream(ctx, bus.HaltStream)
	if err != nil {
		return nil, err
	}
	now, err := read(ctx, stream, p.Keys, snapshot{})
	for _, scope := range slices.Sorted(maps.Keys(now.scopes)) {
		if s := now.scopes[scope]; s.Halted {
			halts = append(halts, s)
		}
	}
	return halts, err
}

// Read returns the broadest halt that stops all of a tenant's work, or the zero State if none does.
func Read(ctx context.Context, p *bus.Client, tenant string) (State, error) {
	halts, err := InForce(ctx, p)
	if i := slices.IndexFunc(halts, func(s State) bool {
		named, tool := s.Scope.Names()
		return tool == "" && (named == "" || named == tenant)
	}); i >= 0 {
		return halts[i], err
	}
	return State{}, err
}

// read asks one question if nothing has changed since the previous snapshot. Only the stream's leader answers it.
func read(ctx context.Context, stream jetstream.Stream, keys *seal.Keyring, previous snapshot) (snapshot, error) {
	last, err := stream.GetLastMsgForSubject(ctx, ">")
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return snapshot{}, nil
	} else if err != nil || previous.last.Is(last.Sequence, last.Time) {
		return previous, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return previous, err
	} else if info.State.LastSeq < last.Sequence {
		return previous, errors.New("the halt stream was described by a server that is behind")
	}
	now := snapshot{State{Sequence: last.Sequence, StoredAt: last.Time}, map[Scope]State{}}
	for subject := range info.State.Subjects {
		if scope := Scope(subject); subject != bus.Resume && err == nil {
			now.scopes[scope], err = readScope(ctx, stream, keys, scope, previous.scopes[scope])
		}
	}
	return now, err
}

// readScope needn't look again for the resume of a halt that was already cleared in the previous state.
func readScope(ctx context.Context, stream jetstream.Stream, keys *seal.Keyring, scope Scope, previous State) (State, error) {
	last, err := stream.GetLastMsgForSubject(ctx, string(scope))
	if err != nil {
		return State{}, err
	}
	s := State{Scope: scope, Sequence: last.Sequence, StoredAt: last.Time, Reason: Reason(last.Data)}
	if !previous.Halted && s.Is(previous.Sequence, previous.StoredAt) {
		return s, nil
	}
	for after := last.Sequence; ; {
		next, err := stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(bus.Resume))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			s.Halted = true
			return s, nil
		} else if err != nil {
			return State{}, err
		}
		resume, err := seal.Unmarshal[*pb.Resume](keys, next.Data)
		if m := resume.Message(); err == nil && s.Is(m.GetHaltSequence(), m.GetHaltStoredAt().AsTime()) {
			return s, nil
		}
		after = next.Sequence
	}
}

// By returns the body of a halt that a user starts.
func By(user, reason string) string {
	return strings.TrimSuffix(fmt.Sprintf("by %s: %s", user, strings.TrimSpace(reason)), ": ")
}

// Reason returns a halt message's body as short, valid text.
func Reason(body []byte) string {
	return fmt.Sprintf("%.200s", string([]rune(string(body[:min(len(body), 1<<10)]))))
}
