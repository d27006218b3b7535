package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/fleet"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// withClient logs in to the bus with the named key, and calls use. If the bus and the named services are not running,
// it starts them first and stops them afterwards.
func withClient(ctx context.Context, config *settings.Settings, key string, services []string, use func(*bus.Client) error) error {
	done, err := fleet.Ensure(ctx, config, key, services...)
	if err != nil {
		return err
	}
	defer done()
	client, err := bus.Join(config.BusOptions(), key)
	if err != nil {
		return err
	}
	defer client.Close()
	return use(client)
}

// withUserClient is withClient with the current user's key.
func (a *app) withUserClient(ctx context.Context, config *settings.Settings, services []string, use func(*bus.Client) error) error {
	name, err := a.currentUser(config)
	if err != nil {
		return err
	}
	return withClient(ctx, config, seal.User(name), services, use)
}

// withOpsOrUserClient is withClient with the ops key, or with a user's key if --as names one.
func (a *app) withOpsOrUserClient(ctx context.Context, config *settings.Settings, services []string, use func(*bus.Client) error) error {
	if a.as == "" {
		return withClient(ctx, config, seal.Ops, services, use)
	}
	return a.withUserClient(ctx, config, services, use)
}

// runAsUser returns a command body that calls run with the current user's client, while the ticket services are running.
func (a *app) runAsUser(run func(ctx context.Context, client *bus.Client, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		config, err := settings.Load(a.dir)
		if err != nil {
			return err
		}
		return a.withUserClient(cmd.Context(), config, ticketServices(config), func(client *bus.Client) error {
			return run(cmd.Context(), client, args)
		})
	}
}

// ticketServices returns the services that a ticket may pass through.
func ticketServices(config *settings.Settings) []string {
	if config.Planner != nil {
		return append(slices.Clone(seal.MainPath), seal.Planner)
	}
	return seal.MainPath
}

// awaitAuditLog waits briefly for the given queues and then the audit log to catch up, so that the next command sees
// what this one did. It fails only if ctx has ended.
func awaitAuditLog(ctx context.Context, client *bus.Client, queues ...bus.Queue) error {
	waiting, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	if err := client.Await(waiting, queues...); err != nil && ctx.Err() == nil {
		notify("The audit log is behind; see `interlock status`.")
	}
	return ctx.Err()
}

// instanceTimeout is how long a command listens for answers from instances. It can't stop sooner, since it doesn't know
// how many instances there are.
const instanceTimeout = 750 * time.Millisecond
