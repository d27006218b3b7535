package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) resumeCommand() *cobra.Command {
	var opts scopeFlags
	cmd := &cobra.Command{
		Use:   "resume",
		Short: "Clear a halt, with the ops key or as an operator of every tenant that it stops",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.resume(cmd.Context(), opts.scope()) },
	}
	opts.addTo(cmd)
	a.addOptionalUserFlag(cmd)
	return cmd
}

func (a *app) resume(ctx context.Context, scope halt.Scope) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	var services []string
	if a.as != "" {
		services = []string{seal.Audit} // it checks the user's role, and signs the resume for them
	}
	return a.withOpsOrUserClient(ctx, config, services, func(client *bus.Client) error { return a.clearHalt(ctx, client, scope) })
}

// clearHalt clears the halt of exactly this scope, and prints the halts that remain.
func (a *app) clearHalt(ctx context.Context, client *bus.Client, scope halt.Scope) error {
	wasHalted, err := halt.Resume(ctx, client, scope, func(state halt.State) error {
		if a.as != "" {
			return halt.OrderResume(ctx, client, state)
		}
		return halt.Clear(ctx, client, state, systemUser())
	})
	if err != nil {
		return err
	}
	text := "There is no such halt."
	if wasHalted {
		text = "Resumed."
	}
	// Report the resume even if the remaining halts can't be read.
	remaining, readErr := halt.InForce(ctx, client)
	if readErr != nil {
		readErr = fmt.Errorf("reading the remaining halts: %w", readErr)
	}
	for _, state := range remaining {
		text += field("halted", state.Scope.String())
	}
	printErr := a.print(object{"halted": false, "resumed": wasHalted, "other_halts": len(remaining)}, "%s", text)
	return errors.Join(readErr, printErr)
}
