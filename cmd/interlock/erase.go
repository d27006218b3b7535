package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/erasure"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
)

type eraseFlags struct {
	tenant    string
	customer  erasure.Name
	olderThan time.Duration
	noLookup  bool
	yes       bool
}

func (a *app) eraseCommand() *cobra.Command {
	var opts eraseFlags
	cmd := &cobra.Command{
		Use:   "erase (--customer NAME --tenant T | --older-than AGE)",
		Short: "Remove a customer's personal data, or that of old tickets, from every store",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.erase(cmd.Context(), opts) },
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.tenant, "tenant", "", "only this tenant")
	flags.StringVar(&opts.customer.Value, "customer", "", "a requester's e-mail, id or phone, or the back office's id")
	flags.StringVar(&opts.customer.Field, "field", "",
		"what --customer is: email, id, phone, customer for the back office's id, or ticket for an anonymous ticket's id")
	flags.BoolVar(&opts.noLookup, "no-lookup", false, "don't ask the back office for the customer's other names; tickets under those may stay")
	flags.Func("older-than", "tickets to which nothing has happened for this `AGE`, such as 90d", func(text string) (err error) {
		opts.olderThan, err = yamlfile.ParseDuration(text)
		return err
	})
	flags.BoolVar(&opts.yes, "yes", false, "erase, which can't be undone; without it, only say what would be erased")
	return cmd
}

func (a *app) erase(ctx context.Context, opts eraseFlags) error {
	folder, err := compiler.Load(a.dir)
	if err != nil {
		return err
	}
	opts.customer.Value = strings.TrimSpace(opts.customer.Value)
	if err := opts.check(folder); err != nil {
		return err
	}
	if opts.customer.Value == "" {
		return a.eraseOldTickets(ctx, folder, opts)
	}
	return a.eraseCustomer(ctx, folder, opts)
}

func (f eraseFlags) check(folder *compiled.Folder) error {
	byCustomer := f.customer.Value != ""
	byAge := f.olderThan != 0
	needsTenant := byCustomer || f.tenant != ""
	hasField := f.customer.Field != ""
	fieldIsKnown := f.customer.Field == erasure.Ticket || slices.Contains(erasure.Fields, f.customer.Field)
	switch {
	case byCustomer == byAge:
		return errors.New("give either --customer or --older-than")
	case needsTenant && folder.Tenants[f.tenant] == nil:
		return fmt.Errorf("name the tenant with --tenant: %s", yamlfile.Choices(folder.Tenants))
	case !byCustomer && (hasField || f.noLookup):
		return errors.New("--field and --no-lookup go with --customer")
	case hasField && !fieldIsKnown:
		return fmt.Errorf("--field is one of %s, %s", strings.Join(erasure.Fields, ", "), erasure.Ticket)
	default:
		return nil
	}
}

// eraseOldTickets goes on after one tenant fails, and returns the errors of all that did.
func (a *app) eraseOldTickets(ctx context.Context, folder *compiled.Folder, opts eraseFlags) error {
	var tenants []string
	for name, tenant := range yamlfile.Sorted(folder.Tenants) {
		if opts.tenant != "" && opts.tenant != name {
			continue
		}
		if window := tenant.Policy.CustomerWindow(); opts.olderThan < window {
			return fmt.Errorf("%s has a budget per customer that looks back %s, and would forget what was spent; "+
				"keep tickets at least that long", name, window)
		}
		tenants = append(tenants, name)
	}
	cutoff := time.Now().Add(-opts.olderThan)
	return withClient(ctx, folder.Settings, seal.Ops, erasure.Services, func(ops *bus.Client) error {
		var errs []error
		for _, tenant := range tenants {
			selection, err := erasure.SelectOlder(ctx, ops, tenant, cutoff)
			if err != nil {
				errs = append(errs, err)
				continue
			}
			if _, err := a.eraseSelection(ctx, folder.Settings, ops, selection, opts.yes); err != nil {
				errs = append(errs, err)
			}
		}
		return errors.Join(errs...)
	})
}

// eraseSelection prints what a selection holds, and erases it first if confirmed is set.
// It returns the tickets that it could not erase because they are still open.
func (a *app) eraseSelection(
	ctx context.Context, config *settings.Settings, ops *bus.Client, selection erasure.Selection, confirmed bool,
) (open []string, err error) {
	if confirmed {
		if open, err = erasure.Erase(ctx, config, ops, selection, systemUser()); err != nil {
			return nil, fmt.Errorf("%w; %s's erasure is unfinished, and safe to repeat", err, selection.Tenant)
		}
	}
	result := object{
		"tenant":       selection.Tenant,
		"erased":       confirmed,
		"tickets":      len(selection.Tickets) - len(open),
		"loose_events": len(selection.Loose),
		"names":        selection.Names,
		"open":         open,
		"others":       selection.Others,
		"shared_by":    selection.Sharers,
		"unchecked":    selection.Unchecked,
		"unknown":      selection.Unknown,
		"unattributed": selection.Unattributed,
		"uncompared":   selection.Uncompared,
	}
	return open, a.print(result, "%s", describeErasure(selection, open, confirmed))
}

func describeErasure(selection erasure.Selection, open []string, erased bool) string {
	verb := "would erase"
	if erased {
		verb = "erased"
	}
	tickets := len(selection.Tickets) - len(open)
	text := fmt.Sprintf("%s: %s %d tickets and %d events that belong to none.", selection.Tenant, verb, tickets, len(selection.Loose)) +
		field("known as", strings.Join(selection.Names, ", ")) +
		field("also with", firstFew(selection.Others)) +
		field("shared by", firstFew(selection.Sharers)) +
		field("unchecked", firstFew(selection.Unchecked)) +
		field("unknown", firstFew(selection.Unknown)) +
		field("anonymous", firstFew(selection.Unattributed)) +
		field("open", strings.Join(open, ", "))
	if selection.Uncompared > 0 {
		text += field("note", fmt.Sprintf("the back office can't rule out %d other requesters, though nothing links them to this one",
			selection.Uncompared))
	}
	foundAny := len(selection.Tickets) > 0 || len(selection.Loose) > 0
	if foundAny && !erased {
		text += "\nAdd --yes to do it."
	}
	return text
}

// firstFew shortens a list of names for a person to read. The output of --json has them all.
func firstFew(names []string) string {
	const few = 20
	text := printable(strings.Join(names[:min(few, len(names))], ", "))
	if len(names) > few {
		text += fmt.Sprintf(" and %d more", len(names)-few)
	}
	return text
}
