package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/ops/erasure"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) eraseCustomer(ctx context.Context, folder *compiled.Folder, opts eraseFlags) error {
	services := erasure.Services
	var lookupFields []string
	if lookups := folder.Tenants[opts.tenant].Lookups; len(lookups) > 0 && !opts.noLookup {
		services = append(slices.Clone(services), seal.Sandbox) // the sandbox runs the look-ups
		lookupFields = slices.Collect(maps.Keys(lookups))
	}
	return withClient(ctx, folder.Settings, seal.Ops, services, func(ops *bus.Client) error {
		selection, err := erasure.SelectCustomer(ctx, ops, opts.tenant, opts.customer, lookupFields)
		if err != nil {
			return explainSelectionError(err)
		}
		return a.eraseSelectedCustomer(ctx, folder.Settings, ops, selection, opts)
	})
}

// explainSelectionError adds the operator's next step to an error that has one.
func explainSelectionError(err error) error {
	switch {
	case errors.Is(err, erasure.ErrLookup):
		return fmt.Errorf("%w; nothing was erased. Try again later, or add --no-lookup and erase each of their names yourself", err)
	case errors.Is(err, erasure.ErrAmbiguous):
		return fmt.Errorf("%w; nothing was erased. Say which with --field", err)
	default:
		return err
	}
}

// eraseSelectedCustomer fails if any of the customer's data may be left, with a line for each reason.
func (a *app) eraseSelectedCustomer(
	ctx context.Context, config *settings.Settings, ops *bus.Client, selection erasure.Selection, opts eraseFlags,
) error {
	open, err := a.eraseSelection(ctx, config, ops, selection, opts.yes)
	err = errors.Join(err, openTicketsError(open, selection.Anonymous))
	if opts.yes {
		err = errors.Join(err, uncertainMatchError(selection.Match, opts.customer.Value))
	}
	if err != nil && selection.Customer != "" {
		// The given name may no longer find the customer, since the tickets that linked the two may be erased now.
		err = errors.Join(err, fmt.Errorf("to repeat this erasure, use --field customer --customer %s", printable(selection.Customer)))
	}
	return err
}

// openTicketsError says how to erase the open tickets later. It returns nil if there are none.
func openTicketsError(open, anonymous []string) error {
	if len(open) == 0 {
		return nil
	}
	errs := []error{fmt.Errorf("not erased, since they are under way, wait for approval or have a write in doubt: %s; "+
		"erase again once they have ended", strings.Join(open, ", "))}
	for _, id := range open {
		if slices.Contains(anonymous, id) {
			// Only other tickets linked this one to the customer, and those may be erased now.
			errs = append(errs, fmt.Errorf("%s is anonymous, so erase it then with --field ticket --customer %[1]s", id))
		}
	}
	return errors.Join(errs...)
}

// uncertainMatchError has a line for each reason why tickets that were not selected may be the customer's too.
// It returns nil if there is no such reason.
func uncertainMatchError(match erasure.Match, customer string) error {
	var errs []error
	// Each format takes the list of names, and then the customer as the operator named them.
	addIfAny := func(names []string, format string) {
		if len(names) > 0 {
			errs = append(errs, fmt.Errorf(format, firstFew(names), customer))
		}
	}
	addIfAny(match.Others, "tickets of %s may also be from %s; if that is the same person, erase them too")
	addIfAny(match.Unattributed, "the anonymous tickets %s are in a conversation of both %s and another requester; "+
		"erase any that is theirs with --field ticket --customer ID")
	addIfAny(match.Sharers, "the customers %s all have or had the name %s, and their own tickets are left; "+
		"erase the right one with --field customer")
	addIfAny(match.Unchecked, "tickets of %s may be from %s: a look-up gave an error, "+
		"or `customers` in tenant.yaml has none for one of those names' fields")
	addIfAny(match.Unknown, "the back office knows neither %s nor %s; "+
		"if that is one customer who was deleted there, erase their other names too")
	return errors.Join(errs...)
}
