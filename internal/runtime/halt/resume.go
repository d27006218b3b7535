package halt

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Resume clears the halts that name just what a scope names, and reports whether there was one.
func Resume(ctx context.Context, p *bus.Client, scope Scope, clear func(State) error) (cleared bool, err error) {
	halts, err := InForce(ctx, p)
	for _, s := range halts {
		if ScopeOf(s.Scope.Names()) == scope && err == nil {
			cleared, err = true, clear(s)
		}
	}
	return cleared, err
}

// Clear signs the resume of the halt in s, and of no later one. The party must be ops or audit.
func Clear(ctx context.Context, p *bus.Client, s State, by string) error {
	data, err := p.Signer.Marshal(&pb.Resume{HaltSequence: s.Sequence, HaltStoredAt: timestamppb.New(s.StoredAt), By: by})
	if err != nil {
		return err
	}
	if _, err := p.Publish(ctx, bus.Resume, data); err != nil {
		return err
	}
	halts, err := InForce(ctx, p)
	if slices.ContainsFunc(halts, func(now State) bool { return now.Scope == s.Scope }) {
		return errors.New("another halt arrived meanwhile, and it still holds; see `interlock status`")
	}
	return err
}

// OrderResume is Clear for a user, whose role the audit service checks.
func OrderResume(ctx context.Context, user *bus.Client, s State) error {
	_, err := bus.Ask[*pb.ResumeReceipt](ctx, user, bus.ResumeOrders, &pb.ResumeOrder{HaltSequence: s.Sequence, HaltStoredAt: timestamppb.New(s.StoredAt)})
	return err
}
