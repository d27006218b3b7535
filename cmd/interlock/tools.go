package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/readonly"
	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/connections"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type tryFlags struct{ tenant, customer string }

func (a *app) toolsCommand() *cobra.Command {
	var opts tryFlags
	try := &cobra.Command{
		Use:     "try NAME [PARAMETER=VALUE ...]",
		Short:   "Run one tool against the real back end, in simulation: a write changes nothing",
		Example: `  interlock tools try refund_payment payment_id=p3 "amount=USD 49.90" --tenant acme --customer ana@example.com`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.tryTool(cmd.Context(), args[0], args[1:], opts)
		},
	}
	try.Flags().StringVar(&opts.tenant, "tenant", "", "the tool's tenant; needed if there are several")
	try.Flags().StringVar(&opts.customer, "customer", "", "an e-mail address to look up, or the back office's id")
	return group("tools", "Work on a tenant's tools", try)
}

func (a *app) tryTool(ctx context.Context, name string, assignments []string, opts tryFlags) error {
	folder, tenant, err := loadTenant(a.dir, opts.tenant)
	if err != nil {
		return err
	}
	chosen := tenant.Tools[name]
	if chosen == nil {
		return fmt.Errorf("unknown tool %q; %s has %s", name, tenant.Name, yamlfile.Choices(tenant.Tools))
	}
	args, err := parseToolArgs(chosen, assignments)
	if err != nil {
		return err
	}
	backends, err := connections.OpenReadOnly(folder, tenant, &yamlfile.Problems{})
	if err != nil {
		return err
	}
	defer backends.Close()

	call := tool.Call{
		Subject: tool.Subject{Tenant: tenant.Name, Ticket: "try", Language: tenant.Locales[0].Language()},
		Step:    "try",
		Tool:    chosen,
		Args:    args,
	}
	if chosen.Scope == tool.Customer {
		if call.Customer, err = findCustomer(ctx, tenant, backends, opts.customer); err != nil {
			return err
		}
	}
	return a.simulateCall(ctx, tenant, backends, call)
}

// parseToolArgs reads assignments of the form PARAMETER=VALUE.
func parseToolArgs(chosen *tool.Tool, assignments []string) (value.Row, error) {
	given := map[string]any{}
	for _, assignment := range assignments {
		name, text, hasValue := strings.Cut(assignment, "=")
		_, known := chosen.Params[name]
		if !hasValue || !known {
			return nil, fmt.Errorf("%q is not PARAMETER=VALUE; %s's parameters are %s",
				assignment, chosen.Name, yamlfile.Choices(chosen.Params))
		}
		given[name] = text
	}
	for name, param := range yamlfile.Sorted(chosen.Params) {
		if given[name] == nil && !param.Optional {
			return nil, fmt.Errorf("%s needs %s=VALUE, of type %s", chosen.Name, name, param.Type)
		}
	}
	return chosen.Params.Row(given)
}

// findCustomer returns the back office's id for --customer. It looks an e-mail address up if the tenant has a look-up
// for those, and takes anything else as the id itself.
func findCustomer(ctx context.Context, tenant *compiled.Tenant, backends *readonly.Client, customer string) (string, error) {
	if customer == "" {
		return "", errors.New("the tool is customer-scoped; say for whom with --customer")
	}
	lookup := tenant.Lookups["email"]
	if lookup == nil || !strings.Contains(customer, "@") {
		return customer, nil
	}
	header := &pb.Header{Requester: &pb.Requester{Email: strings.ToLower(customer), Verified: "email"}}
	id, err := plansim.FindCustomer(ctx, &tenant.Rulebook, header, backends.Call)
	if err != nil {
		return "", fmt.Errorf("looking up %s with %s: %w", customer, lookup.Name, err)
	}
	return id, nil
}

// simulateCall makes a call if the policy allows it, and prints the rows that it returns.
func (a *app) simulateCall(ctx context.Context, tenant *compiled.Tenant, backends *readonly.Client, call tool.Call) error {
	ruling := tenant.Policy.Judge(call)
	if err := ruling.Refusal(); err != nil {
		return err
	}
	returned, err := backends.Call(ctx, call)
	if err != nil {
		return err
	}
	rows := call.ToWire(returned)
	text := fmt.Sprintf("%s (%s)", call.Tool.Name, ruling.Risk) + field("customer", call.Customer)
	for _, row := range rows {
		text += field("row", cmp.Or(value.Describe(row), "(no declared fields)"))
	}
	if call.Tool.Writes() {
		text += "\nSimulated: nothing was changed."
	} else if len(returned) == 0 {
		text += "\nNo rows."
	}
	result := object{
		"tool":          call.Tool.Name,
		"risk":          ruling.Risk.String(),
		"customer":      call.Customer,
		"is_simulation": call.Tool.Writes(),
		"rows":          protoJSONList(rows),
	}
	return a.print(result, "%s", text)
}
