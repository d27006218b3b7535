package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/fleet"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/service"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// scopeFlags say what a halt or a resume applies to. With neither flag, that is everything.
type scopeFlags struct{ tenant, tool string }

func (f *scopeFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.tenant, "tenant", "", "only this tenant")
	cmd.Flags().StringVar(&f.tool, "tool", "", "only this tool")
}

func (f *scopeFlags) scope() halt.Scope { return halt.ScopeOf(f.tenant, f.tool) }

// check refuses a misspelt name, which would halt nothing while the operator believed otherwise.
func (f *scopeFlags) check(config *settings.Settings) error {
	if f.tenant != "" && !config.HasTenant(f.tenant) {
		return fmt.Errorf("nothing was halted: there is no tenant %q; choose one of %s", f.tenant, config.TenantChoices())
	}
	if f.tool == "" {
		return nil
	}
	folder, _ := compiler.Load(config.Dir) // use what could be compiled: a mistake elsewhere must not prevent a halt
	tools := tool.Catalog{}
	for name, tenant := range folder.Tenants {
		if f.tenant == "" || f.tenant == name {
			maps.Copy(tools, tenant.Tools)
		}
	}
	if tools[f.tool] == nil {
		return fmt.Errorf("nothing was halted: there is no tool %q; choose one of %s", f.tool, yamlfile.Choices(tools))
	}
	return nil
}

func (a *app) haltCommand() *cobra.Command {
	var opts scopeFlags
	cmd := &cobra.Command{
		Use:   "halt [REASON]",
		Short: "Stop every stage, or one tenant or tool, until resume",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.halt(cmd.Context(), opts, strings.Join(args, " "))
		},
	}
	opts.addTo(cmd)
	a.addOptionalUserFlag(cmd)
	return cmd
}

// halt reaches a running bus even if interlock.yaml has mistakes, as long as the file could be read at all.
func (a *app) halt(ctx context.Context, opts scopeFlags, reason string) error {
	config, mistakes := settings.Load(a.dir)
	if config == nil {
		return mistakes
	}
	if err := opts.check(config); err != nil {
		return err
	}
	key := seal.Ops
	if a.as != "" {
		if !config.MayHalt(a.as) {
			return errors.Join(fmt.Errorf("%s is no tenant's operator", a.as), mistakes)
		}
		key = seal.User(a.as)
		reason = halt.By(a.as, reason)
	}

	err := a.publishHalt(ctx, config, key, opts.scope(), reason)
	if err == nil {
		if mistakes != nil {
			notify("%v", mistakes)
		}
		return nil
	}
	canStartBus := mistakes == nil && config.Bus.URL == ""
	if !canStartBus {
		return errors.Join(err, mistakes)
	}

	// The embedded bus may not be running. Start it to store the halt, so that the services start halted.
	done, err := fleet.Ensure(ctx, config, key)
	if err != nil {
		return err
	}
	defer done()
	return a.publishHalt(ctx, config, key, opts.scope(), reason)
}

// publishHalt halts a scope, and prints the instances that confirm it. A halt is not signed, so this needs only
// the bus password that goes with the key.
func (a *app) publishHalt(ctx context.Context, config *settings.Settings, key string, scope halt.Scope, reason string) error {
	conn, err := bus.ConnectCore(config.BusOptions(), key)
	if err != nil {
		return err
	}
	defer conn.Close()
	confirmations, err := conn.NATS.SubscribeSync(bus.Confirmations + ">")
	if err != nil {
		return fmt.Errorf("subscribing to confirmations of the halt: %w", err)
	}
	// Instances receive the halt even if the bus fails to store it, so gather their confirmations in either case.
	ack, storeErr := conn.Publish(ctx, string(scope), []byte(reason))
	confirmed := service.Gather(ctx, confirmations, instanceTimeout, nil)
	if storeErr != nil {
		return fmt.Errorf("%d instances confirmed the halt, but the bus has not stored it: %w", len(confirmed), storeErr)
	}

	text := fmt.Sprintf("Halted %s. %d instances confirmed. Any other stops within %s, or starts halted.",
		scope, len(confirmed), limit.HaltStateExpiry)
	for _, instance := range confirmed {
		text += field(instance.Service, instance.Id+describeCallsInFlight(instance.CallsInFlight))
	}
	tenant, toolName := scope.Names()
	result := object{"halted": true, "tenant": tenant, "tool": toolName, "sequence": ack.Sequence, "instances": protoJSONList(confirmed)}
	return a.print(result, "%s", text)
}
