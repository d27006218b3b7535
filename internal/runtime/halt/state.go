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

// Is reports whether the last halt is the one with this sequence and time of storing.
func (s State) Is(sequence uint64, storedAt time.Time) bool {
	return s.Sequence == sequence && s.StoredAt.Equal(storedAt)
}

// A snapshot holds the state of each scope that was ever halted, as of the stream's last message.
type snapshot struct {
	last   State
	scopes map[Scope]State
}

// InForce returns the halts that have not been resumed, with Everything first.
func InForce(ctx context.Context, client *bus.Client) (halts []State, err error) {
	stream, err := client.Stream(ctx, bus.HaltStream)
	if err != nil {
		return nil, fmt.Errorf("opening the halt stream: %w", err)
	}
	now, err := readSnapshot(ctx, stream, client.Keys, snapshot{})
	for _, scope := range slices.Sorted(maps.Keys(now.scopes)) {
		if s := now.scopes[scope]; s.Halted {
			halts = append(halts, s)
		}
	}
	if err != nil {
		return halts, fmt.Errorf("reading the halt stream: %w", err)
	}
	return halts, nil
}

// Read returns the broadest halt that stops all of a tenant's work, or the zero State if none does.
func Read(ctx context.Context, client *bus.Client, tenant string) (State, error) {
	halts, err := InForce(ctx, client)
	for _, halt := range halts {
		if scope := halt.Scope.canonical(); scope == Everything || scope == ScopeOf(tenant, "") {
			return halt, err
		}
	}
	return State{}, err
}

// readSnapshot costs one request if nothing has changed since the previous snapshot. Only the stream's leader answers it.
func readSnapshot(ctx context.Context, stream jetstream.Stream, keys *seal.Keyring, previous snapshot) (snapshot, error) {
	last, err := stream.GetLastMsgForSubject(ctx, ">")
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return snapshot{}, nil
	}
	if err != nil || previous.last.Is(last.Sequence, last.Time) {
		return previous, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return previous, err
	}
	if info.State.LastSeq < last.Sequence {
		return previous, errors.New("the halt stream was described by a server that is behind")
	}
	now := snapshot{last: State{Sequence: last.Sequence, StoredAt: last.Time}, scopes: map[Scope]State{}}
	for subject := range info.State.Subjects {
		if subject == bus.Resume {
			continue
		}
		scope := Scope(subject)
		now.scopes[scope], err = readScope(ctx, stream, keys, scope, previous.scopes[scope])
		if err != nil {
			return now, err
		}
	}
	return now, nil
}

// readScope finds a scope's last halt, and looks for a signed resume of it.
func readScope(ctx context.Context, stream jetstream.Stream, keys *seal.Keyring, scope Scope, previous State) (State, error) {
	last, err := stream.GetLastMsgForSubject(ctx, string(scope))
	if err != nil {
		return State{}, err
	}
	s := State{Scope: scope, Sequence: last.Sequence, StoredAt: last.Time, Reason: Reason(last.Data)}
	alreadyResumed := !previous.Halted && s.Is(previous.Sequence, previous.StoredAt)
	if alreadyResumed {
		return s, nil
	}
	for after := last.Sequence; ; {
		next, err := stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(bus.Resume))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			s.Halted = true
			return s, nil
		}
		if err != nil {
			return State{}, err
		}
		resume, err := seal.Unmarshal[*pb.Resume](keys, next.Data)
		if err == nil && s.Is(resume.Message().GetHaltSequence(), resume.Message().GetHaltStoredAt().AsTime()) {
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
	start := string(body[:min(len(body), 1<<10)])
	valid := string([]rune(start)) // each invalid byte becomes U+FFFD
	return fmt.Sprintf("%.200s", valid)
}
