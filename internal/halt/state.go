// Package halt stops every process with one broadcast, and starts them again with one signature.
//
// The halt stream is the truth: the system is halted unless a signed resume follows the last
// halt in it and names that halt. Clocks are never compared.
package halt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A State is what the halt stream says.
type State struct {
	Halted bool
	// The rest describes the last halt, if there ever was one. Its Reason is as the sender wrote it.
	Sequence uint64
	StoredAt time.Time
	Reason   string
}

// Read returns the present state.
func Read(ctx context.Context, p *bus.Party) (State, error) {
	stream, err := p.Stream(ctx, bus.HaltStream)
	if err != nil {
		return State{}, err
	}
	return read(ctx, stream, p.Keys, State{})
}

// read needn't look again for the resume of a halt that was already cleared in the previous state.
func read(ctx context.Context, stream jetstream.Stream, keys *seal.Keyring, previous State) (State, error) {
	last, err := stream.GetLastMsgForSubject(ctx, bus.Halt)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return State{}, nil
	} else if err != nil {
		return State{}, err
	}
	s := State{Sequence: last.Sequence, StoredAt: last.Time, Reason: Reason(last.Data)}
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

// Is reports whether the last halt is the one with this sequence and stamp.
func (s State) Is(sequence uint64, storedAt time.Time) bool {
	return s.Sequence == sequence && s.StoredAt.Equal(storedAt)
}

// Reason returns a halt message's body as short, valid text.
func Reason(body []byte) string {
	return fmt.Sprintf("%.200s", string([]rune(string(body[:min(len(body), 1<<10)]))))
}

// Resume clears the present halt, and reports whether there was one. The party must be ops.
func Resume(ctx context.Context, p *bus.Party, by string) (bool, error) {
	s, err := Read(ctx, p)
	if err != nil || !s.Halted {
		return false, err
	}
	return true, Clear(ctx, p, s, by)
}

// Clear signs the resume of the halt in s, and of no later one.
func Clear(ctx context.Context, p *bus.Party, s State, by string) error {
	data, err := p.Signer.Marshal(&pb.Resume{HaltSequence: s.Sequence, HaltStoredAt: timestamppb.New(s.StoredAt), By: by})
	if err != nil {
		return err
	}
	if _, err := p.Publish(ctx, bus.Resume, data); err != nil {
		return err
	}
	if s, err = Read(ctx, p); err == nil && s.Halted {
		err = errors.New("another halt arrived meanwhile, and it still holds; see `interlock status`")
	}
	return err
}

// OrderResume is Clear for a user, whose role the audit service checks.
func OrderResume(ctx context.Context, user *bus.Party, s State) error {
	_, err := bus.Ask[*pb.ResumeReceipt](ctx, user, bus.ResumeOrders, &pb.ResumeOrder{HaltSequence: s.Sequence, HaltStoredAt: timestamppb.New(s.StoredAt)})
	return err
}
