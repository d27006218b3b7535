package halt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Resume calls clear for each halt in force whose scope is exactly the given one, and reports whether there was any.
func Resume(ctx context.Context, client *bus.Client, scope Scope, clear func(State) error) (cleared bool, err error) {
	halts, err := InForce(ctx, client)
	if err != nil {
		return false, err
	}
	for _, halt := range halts {
		if halt.Scope.canonical() != scope {
			continue
		}
		cleared = true
		if err := clear(halt); err != nil {
			return cleared, err
		}
	}
	return cleared, nil
}

// Clear signs and publishes the resume of one halt. It doesn't clear a later halt. The client must be ops or audit.
func Clear(ctx context.Context, client *bus.Client, s State, by string) error {
	data, err := client.Signer.Marshal(&pb.Resume{HaltSequence: s.Sequence, HaltStoredAt: timestamppb.New(s.StoredAt), By: by})
	if err != nil {
		return err
	}
	if _, err := client.Publish(ctx, bus.Resume, data); err != nil {
		return fmt.Errorf("publishing the resume: %w", err)
	}
	halts, err := InForce(ctx, client)
	if slices.ContainsFunc(halts, func(now State) bool { return now.Scope == s.Scope }) {
		return errors.New("another halt arrived meanwhile, and it still holds; see `interlock status`")
	}
	return err
}

// OrderResume is Clear for a user, whose role the audit service checks.
func OrderResume(ctx context.Context, user *bus.Client, s State) error {
	order := &pb.ResumeOrder{HaltSequence: s.Sequence, HaltStoredAt: timestamppb.New(s.StoredAt)}
	_, err := bus.Ask[*pb.ResumeReceipt](ctx, user, bus.ResumeOrders, order)
	return err
}
