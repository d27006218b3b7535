package main

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/fleet"
	"github.com/interlock/interlock/internal/halt"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/seal"
	"github.com/interlock/interlock/internal/service"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// replyPatience is how long a command listens for instances, since nobody knows how many there are.
const replyPatience = 750 * time.Millisecond

func (a *app) haltCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "halt [REASON]",
		Short: "Stop every stage, until resume",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, reason := cmd.Context(), strings.Join(args, " ")
			c, mistakes := config.LoadSettings(a.dir)
			if c == nil {
				return mistakes
			}
			// A bus that is running gets the halt at once, whatever is wrong with the folder.
			if err := a.halt(ctx, c, reason); err == nil && mistakes != nil {
				notify("%v", mistakes)
				return nil
			} else if err == nil || mistakes != nil || c.Bus.URL != "" {
				return errors.Join(err, mistakes)
			}
			release, err := fleet.Ensure(ctx, c)
			if err != nil {
				return err
			}
			defer release()
			return a.halt(ctx, c, reason)
		},
	}
}

func (a *app) halt(ctx context.Context, c *config.Config, reason string) error {
	conn, err := bus.Connect(c, bus.CoreUser) // anyone on the core account may halt, with no key
	if err != nil {
		return err
	}
	defer conn.Close()
	confirmations, err := conn.NATS.SubscribeSync(bus.Confirmations + ">")
	if err != nil {
		return err
	}
	ack, err := conn.Publish(ctx, bus.Halt, []byte(reason))
	confirmed := service.Gather(ctx, confirmations, replyPatience, nil)
	if err != nil {
		return fmt.Errorf("%d instances confirmed the halt, but the bus has not stored it: %w", len(confirmed), err)
	}
	text := fmt.Sprintf("Halted. %d instances confirmed. Any other stops within %s, or starts halted.", len(confirmed), limit.HaltSilence)
	for _, instance := range confirmed {
		text += field(instance.Service, instance.Id+describeCalls(instance.CallsInFlight))
	}
	return a.print(object{"halted": true, "sequence": ack.Sequence, "instances": wires(confirmed)}, "%s", text)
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
	return a.underOps(&cobra.Command{
		Use:   "resume",
		Short: "Clear the halt, with the ops key or as an operator of every tenant",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := config.LoadSettings(a.dir)
			if err != nil {
				return err
			}
			var needs []string
			if a.as != "" {
				needs = []string{seal.Audit}
			}
			return a.withOpsOrUser(cmd.Context(), c, needs, func(p *bus.Party) error {
				wasHalted, err := a.resume(cmd.Context(), p)
				if err != nil {
					return err
				}
				return a.print(object{"halted": false, "resumed": wasHalted}, "%s", map[bool]string{true: "Resumed.", false: "There is no halt."}[wasHalted])
			})
		},
	})
}

func (a *app) resume(ctx context.Context, p *bus.Party) (wasHalted bool, err error) {
	if a.as == "" {
		by := seal.Ops
		if u, err := user.Current(); err == nil {
			by = u.Username
		}
		return halt.Resume(ctx, p, by)
	}
	state, err := halt.Read(ctx, p)
	if err != nil || !state.Halted {
		return false, err
	}
	return true, halt.OrderResume(ctx, p, state)
}
