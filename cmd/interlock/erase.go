package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
)

type eraseFlags struct {
	tenant        string
	customer      erasure.Name
	age           time.Duration
	noLookup, yes bool
}

func (a *app) eraseCommand() *cobra.Command {
	var f eraseFlags
	cmd := &cobra.Command{
		Use:   "erase (--customer NAME --tenant T | --older-than AGE)",
		Short: "Remove a customer's personal data, or that of old tickets, from every store",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := compiler.Load(a.dir)
			if err != nil {
				return err
			}
			f.customer.Value = strings.TrimSpace(f.customer.Value)
			if err := f.check(c); err != nil {
				return err
			}
			if f.customer.Value == "" {
				return a.eraseOld(cmd.Context(), c, f)
			}
			return a.eraseCustomer(cmd.Context(), c, f)
		},
	}
	cmd.Flags().StringVar(&f.tenant, "tenant", "", "only this tenant")
	cmd.Flags().StringVar(&f.customer.Value, "customer", "", "a requester's e-mail, id or phone, or the back office's id")
	cmd.Flags().StringVar(&f.customer.Field, "field", "", "which of those --customer is: email, id, phone, customer for the back office's id, or ticket for an anonymous ticket's id")
	cmd.Flags().BoolVar(&f.noLookup, "no-lookup", false, "don't ask the back office for the customer's other names; tickets under those may stay")
	cmd.Flags().Func("older-than", "tickets to which nothing has happened for this `AGE`, such as 90d", func(text string) (err error) {
		f.age, err = yamlfile.ParseDuration(text)
		return err
	})
	cmd.Flags().BoolVar(&f.yes, "yes", false, "erase, which can't be undone; without it, only say what would go")
	return cmd
}

func (f eraseFlags) check(c *compiled.Folder) error {
	switch {
	case (f.customer.Value == "") == (f.age == 0):
		return errors.New("give either --customer or --older-than")
	case c.Tenants[f.tenant] == nil && f.tenant+f.customer.Value != "":
		return fmt.Errorf("name the tenant with --tenant: %s", yamlfile.Choices(c.Tenants))
	case f.customer.Value == "" && (f.customer.Field != "" || f.noLookup):
		return errors.New("--field and --no-lookup go with --customer")
	case f.customer.Field != "" && f.customer.Field != erasure.Ticket && !slices.Contains(erasure.Fields, f.customer.Field):
		return fmt.Errorf("--field is one of %s, %s", strings.Join(erasure.Fields, ", "), erasure.Ticket)
	default:
		return nil
	}
}

func (a *app) eraseOld(ctx context.Context, c *compiled.Folder, f eraseFlags) error {
	var tenants []string
	for name, t := range yamlfile.Sorted(c.Tenants) {
		if f.tenant != "" && f.tenant != name {
			continue
		}
		if window := t.Policy.CustomerWindow(); f.age < window {
			return fmt.Errorf("%s has a budget per customer that looks back %s, and would forget what was spent; keep tickets at least that long", name, window)
		}
		tenants = append(tenants, name)
	}
	before := time.Now().Add(-f.age)
	return withParty(ctx, c.Settings, seal.Ops, erasure.Services, func(ops *bus.Client) (all error) {
		for _, tenant := range tenants {
			s, err := erasure.SelectOlder(ctx, ops, tenant, before)
			if err == nil {
				_, err = a.erase(ctx, c, ops, s, f.yes)
			}
			all = errors.Join(all, err)
		}
		return all
	})
}

func (a *app) eraseCustomer(ctx context.Context, c *compiled.Folder, f eraseFlags) error {
	services, lookups := erasure.Services, []string(nil)
	if t := c.Tenants[f.tenant]; !f.noLookup && len(t.Lookups) > 0 {
		services, lookups = append(slices.Clone(services), seal.Sandbox), slices.Collect(maps.Keys(t.Lookups))
	}
	return withParty(ctx, c.Settings, seal.Ops, services, func(ops *bus.Client) error {
		s, err := erasure.SelectCustomer(ctx, ops, f.tenant, f.customer, lookups)
		switch {
		case errors.Is(err, erasure.ErrLookup):
			return fmt.Errorf("%w; nothing was erased. Try again later, or add --no-lookup and erase each of their names yourself", err)
		case errors.Is(err, erasure.ErrAmbiguous):
			return fmt.Errorf("%w; nothing was erased. Say which with --field", err)
		case err != nil:
			return err
		}
		open, err := a.erase(ctx, c, ops, s, f.yes)
		if len(open) > 0 {
			err = errors.Join(err, fmt.Errorf("not erased, since they are under way, wait for approval or have a write in doubt: %s; erase again once they have ended", strings.Join(open, ", ")))
		}
		for _, id := range open {
			if slices.Contains(s.Anonymous, id) { // the tickets that linked it to the customer may be gone
				err = errors.Join(err, fmt.Errorf("%s is anonymous, so erase it then with --field ticket --customer %[1]s", id))
			}
		}
		if f.yes {
			err = errors.Join(err, doubts(s.Match, f.customer.Value))
		}
		if err != nil && s.Customer != "" { // the tickets that led from the given name to the customer may be gone
			err = errors.Join(err, fmt.Errorf("to repeat this erasure, use --field customer --customer %s", printable(s.Customer)))
		}
		return err
	})
}

// erase prints what a selection holds, and erases it if told to. It returns the tickets that were still open.
func (a *app) erase(ctx context.Context, c *compiled.Folder, ops *bus.Client, s erasure.Selection, yes bool) (open []string, err error) {
	verb, next := "would erase", ""
	if yes {
		verb = "erased"
		if open, err = erasure.Erase(ctx, c.Settings, ops, s, systemUser()); err != nil {
			return nil, fmt.Errorf("%w; %s's erasure is unfinished, and safe to repeat", err, s.Tenant)
		}
	} else if len(s.Tickets)+len(s.Loose) > 0 {
		next = "\nAdd --yes to do it."
	}
	tickets := len(s.Tickets) - len(open)
	details := field("known as", strings.Join(s.Names, ", ")) + field("also with", firstFew(s.Others)) + field("shared by", firstFew(s.Sharers)) +
		field("unchecked", firstFew(s.Unchecked)) + field("unknown", firstFew(s.Unknown)) + field("anonymous", firstFew(s.Unattributed)) +
		field("open", strings.Join(open, ", "))
	if s.Uncompared > 0 {
		details += field("note", fmt.Sprintf("the back office can't rule out %d other requesters, though nothing links them to this one", s.Uncompared))
	}
	return open, a.print(object{
		"tenant": s.Tenant, "erased": yes, "tickets": tickets, "loose_events": len(s.Loose), "names": s.Names, "open": open,
		"others": s.Others, "shared_by": s.Sharers, "unchecked": s.Unchecked, "unknown": s.Unknown,
		"unattributed": s.Unattributed, "uncompared": s.Uncompared,
	}, "%s: %s %d tickets and %d events that belong to none.%s%s", s.Tenant, verb, tickets, len(s.Loose), details, next)
}

// doubts returns an error for each reason why something of a customer may be left.
func doubts(m erasure.Match, name string) (all error) {
	add := func(names []string, format string) {
		if len(names) > 0 {
			all = errors.Join(all, fmt.Errorf(format, firstFew(names), name))
		}
	}
	add(m.Others, "tickets of %s may also be from %s; if that is the same person, erase them too")
	add(m.Unattributed, "the anonymous tickets %s are in a conversation of both %s and another requester; erase any that is theirs with --field ticket --customer ID")
	add(m.Sharers, "the customers %s all have or had the name %s, and their own tickets are left; erase the right one with --field customer")
	add(m.Unchecked, "tickets of %s may be from %s: a look-up gave an error, or `customers` in tenant.yaml has none for one of those names' fields")
	add(m.Unknown, "the back office knows neither %s nor %s; if that is one customer who was deleted there, erase their other names too")
	return all
}

// firstFew lists names for a person to read. --json has them all.
func firstFew(names []string) string {
	const few = 20
	text := printable(strings.Join(names[:min(few, len(names))], ", "))
	if len(names) > few {
		text += fmt.Sprintf(" and %d more", len(names)-few)
	}
	return text
}
