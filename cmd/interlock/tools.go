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

func (a *app) toolsCommand() *cobra.Command {
	var tenant, customer string
	try := &cobra.Command{
		Use:     "try NAME [PARAMETER=VALUE ...]",
		Short:   "Run one tool against the real back end, in simulation: a write changes nothing",
		Example: `  interlock tools try refund_payment payment_id=p3 "amount=USD 49.90" --tenant acme --customer ana@example.com`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, t, err := a.loadTenant(tenant)
			if err != nil {
				return err
			}
			call := tool.Call{Subject: tool.Subject{Tenant: t.Name, Ticket: "try", Language: t.Locales[0].Language()}, Step: "try"}
			if call.Tool = t.Tools[args[0]]; call.Tool == nil {
				return fmt.Errorf("unknown tool %q; %s has %s", args[0], t.Name, yamlfile.Choices(t.Tools))
			}
			if call.Args, err = parseArgs(call.Tool, args[1:]); err != nil {
				return err
			}
			reader, err := connections.OpenReadOnly(c, t, &yamlfile.Problems{})
			if err != nil {
				return err
			}
			defer reader.Close()
			if call.Tool.Scope == tool.Customer {
				call.Customer, err = findCustomer(cmd.Context(), t, reader, customer)
			}
			if err != nil {
				return err
			}
			return a.try(cmd.Context(), t, reader, call)
		},
	}
	try.Flags().StringVar(&tenant, "tenant", "", "the tool's tenant; needed if there are several")
	try.Flags().StringVar(&customer, "customer", "", "an e-mail address to look up, or the back office's id")
	return group("tools", "Work on a tenant's tools", try)
}

func parseArgs(t *tool.Tool, pairs []string) (value.Row, error) {
	given := map[string]any{}
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		if _, known := t.Params[name]; !ok || !known {
			return nil, fmt.Errorf("%q is not PARAMETER=VALUE; %s's parameters are %s", pair, t.Name, yamlfile.Choices(t.Params))
		}
		given[name] = text
	}
	for name, param := range yamlfile.Sorted(t.Params) {
		if given[name] == nil && !param.Optional {
			return nil, fmt.Errorf("%s needs %s=VALUE, of type %s", t.Name, name, param.Type)
		}
	}
	return t.Params.Row(given)
}

func findCustomer(ctx context.Context, t *compiled.Tenant, reader *readonly.Client, name string) (string, error) {
	if name == "" {
		return "", errors.New("the tool is customer-scoped; say for whom with --customer")
	}
	if !strings.Contains(name, "@") || t.Lookups["email"] == nil {
		return name, nil
	}
	id, err := plansim.FindCustomer(ctx, &t.Rulebook, &pb.Header{Requester: &pb.Requester{Email: strings.ToLower(name), Verified: "email"}}, reader.Call)
	if err != nil {
		return "", fmt.Errorf("looking up %s with %s: %w", name, t.Lookups["email"].Name, err)
	}
	return id, nil
}

func (a *app) try(ctx context.Context, t *compiled.Tenant, reader *readonly.Client, call tool.Call) error {
	ruling := t.Policy.Judge(call)
	if err := ruling.Refusal(); err != nil {
		return err
	}
	rows, err := reader.Call(ctx, call)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%s (%s)", call.Tool.Name, ruling.Risk) + field("customer", call.Customer)
	for _, row := range call.ToWire(rows) {
		text += field("row", cmp.Or(value.Describe(row), "(no declared fields)"))
	}
	if call.Tool.Writes() {
		text += "\nSimulated: nothing was changed."
	} else if len(rows) == 0 {
		text += "\nNo rows."
	}
	return a.print(object{
		"tool": call.Tool.Name, "risk": ruling.Risk.String(), "customer": call.Customer,
		"is_simulation": call.Tool.Writes(), "rows": wires(call.ToWire(rows)),
	}, "%s", text)
}
