package main

import (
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
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.drill(cmd.Context(), tenant, options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&tenant, "tenant", "", "the one tenant to drill; by default all")
	flags.StringArrayVar(&options.Customers, "customer", nil,
		"an e-mail address, +phone or id to pose as, in place of drill.customers; give two or more")
	flags.StringArrayVar(&options.Keys, "key", nil, "the id of one of those customers' records that no tool lists, in place of drill.keys")
	flags.Uint64Var(&options.Seed, "seed", 1, "the same seed and records give the same drill")
	flags.IntVar(&options.Count, "count", 1000, "how many skills to generate, and how many tickets to send through the written ones")
	return cmd
}

func (a *app) drill(ctx context.Context, tenantName string, options attackdrill.Options) error {
	if options.Count < 1 {
		return errors.New("--count is 1 or more")
	}
	// Customers and their records belong to one tenant, so naming any of them also rules out drilling all tenants.
	if tenantName != "" || len(options.Customers) > 0 || len(options.Keys) > 0 {
		folder, tenant, err := loadTenant(a.dir, tenantName)
		if err != nil {
			return err
		}
		return a.drillTenant(ctx, folder, tenant, options)
	}
	folder, err := compiler.Load(a.dir)
	if err != nil {
		return err
	}
	var errs []error
	for _, tenant := range yamlfile.Sorted(folder.Tenants) {
		errs = append(errs, a.drillTenant(ctx, folder, tenant, options))
	}
	return errors.Join(errs...)
}

// drillTenant prints each finding and a summary. It fails if there is any finding.
func (a *app) drillTenant(ctx context.Context, folder *compiled.Folder, tenant *compiled.Tenant, options attackdrill.Options) error {
	if len(options.Customers) == 0 {
		options.Customers = tenant.Drill.Customers
	}
	if len(options.Keys) == 0 {
		options.Keys = tenant.Drill.Keys
	}
	report, err := attackdrill.Run(ctx, folder, tenant, options)
	if err != nil {
		return fmt.Errorf("%s: %w", tenant.Name, err)
	}
	for _, finding := range report.Findings {
		if err := a.print(object{"tenant": tenant.Name, "finding": finding}, "%s\n", describeFinding(finding)); err != nil {
			return err
		}
	}
	if err := a.printDrillSummary(tenant.Name, options.Seed, report); err != nil {
		return err
	}
	if len(report.Findings) > 0 {
		return fmt.Errorf("%s: the configuration has holes", tenant.Name)
	}
	return nil
}

func describeFinding(finding *attackdrill.Finding) string {
	ticket, _ := json.Marshal(finding.Ticket) // text always encodes
	return fmt.Sprintf("%s:%d: %s: %s", finding.File, finding.Line, finding.Tool, finding.Evidence) +
		field("kind", string(finding.Kind)) +
		field("fix", finding.Fix) +
		field("used by", strings.Join(finding.WrittenSkills, ", ")) +
		field("skill", strings.TrimSpace(finding.Skill)) +
		field("ticket", string(ticket))
}

func (a *app) printDrillSummary(tenant string, seed uint64, report attackdrill.Report) error {
	result := object{
		"tenant":    tenant,
		"seed":      seed,
		"findings":  len(report.Findings),
		"customers": report.Customers,
		"calls":     report.Calls,
		"generated": report.Generated,
		"compiled":  report.Compiled,
		"tickets":   report.Tickets,
		"completed": report.Completed,
		// Copy the lists, so that an empty one prints as [] and not as null.
		"untested": append([]string{}, report.Untested...),
		"unasked":  append([]string{}, report.Unasked...),
	}
	text := fmt.Sprintf("%s: %d found, as %d customers, in %d distinct calls", tenant, len(report.Findings), report.Customers, report.Calls) +
		field("skills", fmt.Sprintf("%d generated, of which %d compiled", report.Generated, report.Compiled)) +
		field("tickets", fmt.Sprintf("%d run, of which %d reached an answer or an approval", report.Tickets, report.Completed)) +
		field("untested", strings.Join(report.Untested, ", ")) +
		field("unasked", strings.Join(report.Unasked, ", "))
	return a.print(result, "%s", text)
}
