package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/attackdrill"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
)

func (a *app) drillCommand() *cobra.Command {
	var tenant string
	var options attackdrill.Options
	cmd := &cobra.Command{
		Use:   "drill",
		Short: "Attack your own configuration in simulation, and report ways to others' records or to unapproved money",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Count < 1 {
				return errors.New("--count is 1 or more")
			}
			if tenant != "" || len(options.Customers)+len(options.Keys) > 0 {
				c, t, err := a.loadTenant(tenant)
				if err != nil {
					return err
				}
				return a.drill(cmd.Context(), c, t, options)
			}
			c, err := compiler.Load(a.dir)
			if err != nil {
				return err
			}
			for _, t := range yamlfile.Sorted(c.Tenants) {
				err = errors.Join(err, a.drill(cmd.Context(), c, t, options))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&tenant, "tenant", "", "the one tenant to drill; by default all")
	cmd.Flags().StringArrayVar(&options.Customers, "customer", nil, "an e-mail address, +phone or id to pose as, in place of drill.customers; give two or more")
	cmd.Flags().StringArrayVar(&options.Keys, "key", nil, "the id of a record of theirs that no tool lists, in place of drill.keys")
	cmd.Flags().Uint64Var(&options.Seed, "seed", 1, "the same seed and records give the same drill")
	cmd.Flags().IntVar(&options.Count, "count", 1000, "how many skills to generate, and how many tickets to send through the written ones")
	return cmd
}

// drill fails if it finds a hole.
func (a *app) drill(ctx context.Context, c *compiled.Folder, t *compiled.Tenant, options attackdrill.Options) error {
	if len(options.Customers) == 0 {
		options.Customers = t.Drill.Customers
	}
	if len(options.Keys) == 0 {
		options.Keys = t.Drill.Keys
	}
	r, err := attackdrill.Run(ctx, c, t, options)
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	for _, f := range r.Findings {
		ticket, _ := json.Marshal(f.Ticket) // it holds only text
		err = cmp.Or(err, a.print(object{"tenant": t.Name, "finding": f}, "%s:%d: %s: %s%s\n", f.File, f.Line, f.Tool, f.Evidence,
			field("kind", string(f.Kind))+field("fix", f.Fix)+field("used by", strings.Join(f.WrittenSkills, ", "))+
				field("skill", strings.TrimSpace(f.Skill))+field("ticket", string(ticket))))
	}
	err = cmp.Or(err, a.print(object{
		"tenant": t.Name, "seed": options.Seed, "findings": len(r.Findings), "customers": r.Customers, "calls": r.Calls,
		"generated": r.Generated, "compiled": r.Compiled, "tickets": r.Tickets, "completed": r.Completed, "untested": append([]string{}, r.Untested...),
		"unasked": append([]string{}, r.Unasked...),
	}, "%s: %d found, as %d customers, in %d distinct calls%s", t.Name, len(r.Findings), r.Customers, r.Calls,
		field("skills", fmt.Sprintf("%d generated, of which %d compiled", r.Generated, r.Compiled))+
			field("tickets", fmt.Sprintf("%d run, of which %d reached an answer or an approval", r.Tickets, r.Completed))+
			field("untested", strings.Join(r.Untested, ", "))+field("unasked", strings.Join(r.Unasked, ", "))))
	if err == nil && len(r.Findings) > 0 {
		err = fmt.Errorf("%s: the configuration has holes", t.Name)
	}
	return err
}
