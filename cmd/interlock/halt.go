package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/user"
	"strings"
	"time"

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
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// replyPatience is how long a command listens for instances, since nobody knows how many there are.
const replyPatience = 750 * time.Millisecond

// scopeFlags say what a halt or a resume is about.
type scopeFlags struct{ tenant, tool string }

func (f *scopeFlags) addTo(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&f.tenant, "tenant", "", "only this tenant")
	cmd.Flags().StringVar(&f.tool, "tool", "", "only this tool")
	return cmd
}

func (f *scopeFlags) scope() halt.Scope { return halt.ScopeOf(f.tenant, f.tool) }

// check refuses a misspelt name, which would halt nothing while ops thought otherwise.
func (f *scopeFlags) check(c *settings.Settings) error {
	if f.tenant != "" && !c.HasTenant(f.tenant) {
		return fmt.Errorf("nothing was halted: there is no tenant %q; choose one of %s", f.tenant, c.TenantChoices())
	} else if f.tool == "" {
		return nil
	}
	folder, _ := compiler.Load(c.Dir) // it has what could be read, and other mistakes mustn't stop a halt
	tools := tool.Catalog{}
	for name, t := range folder.Tenants {
		if f.tenant == "" || f.tenant == name {
			maps.Copy(tools, t.Tools)
		}
	}
	if tools[f.tool] == nil {
		return fmt.Errorf("nothing was halted: there is no tool %q; choose one of %s", f.tool, yamlfile.Choices(tools))
	}
	return nil
}

func (a *app) haltCommand() *cobra.Command {
	var flags scopeFlags
	return a.underOps(flags.addTo(&cobra.Command{
		Use:   "halt [REASON]",
		Short: "Stop every stage, or one tenant or tool, until resume",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, reason, key := cmd.Context(), strings.Join(args, " "), seal.Ops
			c, mistakes := settings.Load(a.dir)
			if c == nil {
				return mistakes
			} else if err := flags.check(c); err != nil {
				return err
			}
			if a.as != "" {
				if key = seal.User(a.as); !c.MayHalt(a.as) {
					return errors.Join(fmt.Errorf("%s is no tenant's operator", a.as), mistakes)
				}
				reason = halt.By(a.as, reason)
			}
			// A bus that is running gets the halt at once, whatever is wrong with the folder.
			if err := a.halt(ctx, c, key, flags.scope(), reason); err == nil && mistakes != nil {
				notify("%v", mistakes)
				return nil
			} else if err == nil || mistakes != nil || c.Bus.URL != "" {
				return errors.Join(err, mistakes)
			}
			release, err := fleet.Ensure(ctx, c, key)
			if err != nil {
				return err
			}
			defer release()
			return a.halt(ctx, c, key, flags.scope(), reason)
		},
	}))
}

// halt needs a key's login, and not the key itself.
func (a *app) halt(ctx context.Context, c *settings.Settings, key string, scope halt.Scope, reason string) error {
	conn, err := bus.ConnectCore(c.BusOptions(), key)
	if err != nil {
		return err
	}
	defer conn.Close()
	confirmations, err := conn.NATS.SubscribeSync(bus.Confirmations + ">")
	if err != nil {
		return err
	}
	ack, err := conn.Publish(ctx, string(scope), []byte(reason))
	confirmed := service.Gather(ctx, confirmations, replyPatience, nil)
	if err != nil {
		return fmt.Errorf("%d instances confirmed the halt, but the bus has not stored it: %w", len(confirmed), err)
	}
	text := fmt.Sprintf("Halted %s. %d instances confirmed. Any other stops within %s, or starts halted.", scope, len(confirmed), limit.HaltSilence)
	for _, instance := range confirmed {
		text += field(instance.Service, instance.Id+describeCalls(instance.CallsInFlight))
	}
	tenant, tool := scope.Names()
	return a.print(object{"halted": true, "tenant": tenant, "tool": tool, "sequence": ack.Sequence, "instances": wires(confirmed)}, "%s", text)
}

func describeCalls(calls []*pb.CallInFlight) (text string) {
	for _, call := range calls {
		text += fmt.Sprintf("\nin flight: %s for %s's ticket %s", call.Tool, call.Tenant, call.TicketId)
		if call.Harmless {
			text += ", which changes nothing"
		}
	}
	return text
}

func (a *app) resumeCommand() *cobra.Command {
	var flags scopeFlags
	return a.underOps(flags.addTo(&cobra.Command{
		Use:   "resume",
		Short: "Clear a halt, with the ops key or as an operator of all that it stops",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			var needs []string
			if a.as != "" {
				needs = []string{seal.Audit}
			}
			return a.withOpsOrUser(cmd.Context(), c, needs, func(p *bus.Client) error { return a.resume(cmd.Context(), p, flags.scope()) })
		},
	}))
}

func (a *app) resume(ctx context.Context, p *bus.Client, scope halt.Scope) error {
	wasHalted, err := halt.Resume(ctx, p, scope, func(s halt.State) error {
		if a.as != "" {
			return halt.OrderResume(ctx, p, s)
		}
		return halt.Clear(ctx, p, s, systemUser())
	})
	if err != nil {
		return err
	}
	others, err := halt.InForce(ctx, p)
	text := map[bool]string{true: "Resumed.", false: "There is no such halt."}[wasHalted]
	for _, s := range others {
		text += field("halted", s.Scope.String())
	}
	return errors.Join(err, a.print(object{"halted": false, "resumed": wasHalted, "other_halts": len(others)}, "%s", text))
}

// systemUser names whoever holds the ops key, for the audit log.
func systemUser() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return seal.Ops
}
