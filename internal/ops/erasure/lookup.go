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

// A lookupFunc asks the back office which customers have a name.
type lookupFunc func(context.Context, Name) (*pb.CustomerMatch, error)

func askSandbox(ops *bus.Client, tenant string) lookupFunc {
	return func(ctx context.Context, name Name) (*pb.CustomerMatch, error) {
		return bus.Ask[*pb.CustomerMatch](ctx, ops, bus.Customers, &pb.CustomerQuery{Tenant: tenant, Field: name.Field, Value: name.Value})
	}
}

// lookUp asks the back office about each name whose field has a look-up.
// A look-up leads from a name to a customer and never back, so a customer's other names are found by asking about every name.
func lookUp(ctx context.Context, ask lookupFunc, lookups []string, names []Name) (map[Name]*pb.CustomerMatch, error) {
	var mu sync.Mutex
	answers := map[Name]*pb.CustomerMatch{}
	asked := map[Name]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit.ErasureLookups)
	for _, name := range names {
		if asked[name] || !slices.Contains(lookups, name.Field) {
			continue
		}
		asked[name] = true
		group.Go(func() error {
			match, err := askWithRetries(ctx, ask, name)
			if err != nil {
				return fmt.Errorf("%w: %w", ErrLookup, err)
			}
			mu.Lock()
			defer mu.Unlock()
			answers[name] = match
			return nil
		})
	}
	err := group.Wait()
	return answers, err
}

func askWithRetries(ctx context.Context, ask lookupFunc, name Name) (*pb.CustomerMatch, error) {
	backoff := retry.WithMaxRetries(limit.ErasureRetries, retry.NewExponential(limit.ErasureBackoff))
	return retry.DoValue(ctx, backoff, func(ctx context.Context) (*pb.CustomerMatch, error) {
		match, err := ask(ctx, name)
		return match, retry.RetryableError(err)
	})
}
