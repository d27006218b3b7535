package erasure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sethvargo/go-retry"
	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// ErrLookup means that the back office couldn't say who the customer is.
var ErrLookup = errors.New("the customer's other names can't be looked up")

// An asker makes one look-up.
type asker func(context.Context, Name) (*pb.CustomerMatch, error)

func askSandbox(ops *bus.Client, tenant string) asker {
	return func(ctx context.Context, n Name) (*pb.CustomerMatch, error) {
		return bus.Ask[*pb.CustomerMatch](ctx, ops, bus.Customers, &pb.CustomerQuery{Tenant: tenant, Field: n.Field, Value: n.Value})
	}
}

// lookUp asks the back office about each name whose field has a look-up.
// A look-up leads from a name to a customer and never back, so a customer's other names are found by asking about all.
func lookUp(ctx context.Context, ask asker, lookups []string, names []Name) (map[Name]*pb.CustomerMatch, error) {
	var mu sync.Mutex
	answers, asked := map[Name]*pb.CustomerMatch{}, map[Name]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit.ErasureLookups)
	for _, n := range names {
		if asked[n] || !slices.Contains(lookups, n.Field) {
			continue
		}
		asked[n] = true
		group.Go(func() error {
			backoff := retry.WithMaxRetries(limit.ErasureRetries, retry.NewExponential(limit.ErasureBackoff))
			match, err := retry.DoValue(ctx, backoff, func(ctx context.Context) (*pb.CustomerMatch, error) {
				match, err := ask(ctx, n)
				return match, retry.RetryableError(err)
			})
			if err != nil {
				return fmt.Errorf("%w: %w", ErrLookup, err)
			}
			mu.Lock()
			defer mu.Unlock()
			answers[n] = match
			return nil
		})
	}
	return answers, group.Wait()
}
