package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) quarantineCommand() *cobra.Command {
	var tenant, comment string
	list := &cobra.Command{
		Use:   "list",
		Short: "Show the quarantined tickets, newest first, with the words that the screen caught",
		Args:  cobra.ExactArgs(0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.listQuarantine(cmd.Context(), tenant) },
	}
	release := &cobra.Command{
		Use:   "release TICKET",
		Short: "Send a false alarm past the screen; every other guard still applies",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.releaseTicket(cmd.Context(), tenant, args[0], comment)
		},
	}
	release.Flags().StringVar(&comment, "comment", "", "a comment for the audit log")
	cmd := group("quarantine", "List and release the tickets that the injection screen stopped", list, release)
	cmd.PersistentFlags().StringVar(&tenant, "tenant", "", "only this tenant's tickets; release needs it if you have several")
	a.addUserFlag(cmd)
	return cmd
}

// withUserTenants calls use with the current user's client, and with the tenant that --tenant names.
// Without that flag, it passes every tenant that the user may view.
func (a *app) withUserTenants(ctx context.Context, tenant string, use func(client *bus.Client, tenants []string) error) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	name, err := a.currentUser(config)
	if err != nil {
		return err
	}
	tenants := []string{tenant}
	if tenant == "" {
		tenants = config.Users.Tenants(name, settings.Viewer)
	}
	return a.withUserClient(ctx, config, ticketServices(config), func(client *bus.Client) error { return use(client, tenants) })
}

func (a *app) listQuarantine(ctx context.Context, onlyTenant string) error {
	return a.withUserTenants(ctx, onlyTenant, func(client *bus.Client, tenants []string) error {
		return a.printQuarantined(ctx, client, tenants)
	})
}

func (a *app) printQuarantined(ctx context.Context, client *bus.Client, tenants []string) error {
	if err := awaitAuditLog(ctx, client); err != nil {
		return err
	}
	printed := 0
	for _, tenant := range tenants {
		for ticket, err := range client.EachTicket(ctx, &pb.TicketQuery{Tenant: tenant, Status: outcome.Quarantined}) {
			if err != nil {
				return err
			}
			text := fmt.Sprintf("%s  %s  %s", ticket.TicketId, ticket.Tenant, describeTime(ticket.ReceivedAt)) +
				field("from", ticket.Requester) +
				field("wrote", ticket.UntrustedInput) +
				field("caught", ticket.UntrustedSpan) +
				field("rule", ticket.Rule)
			if err := a.print(ticket, "%s", text); err != nil {
				return err
			}
			printed++
		}
	}
	if printed == 0 && !a.json {
		notify("Nothing is in quarantine.")
	}
	return nil
}

func (a *app) releaseTicket(ctx context.Context, tenant, ticketID, comment string) error {
	return a.withUserTenants(ctx, tenant, func(client *bus.Client, tenants []string) error {
		if len(tenants) != 1 {
			return fmt.Errorf("choose a tenant with --tenant: %s", strings.Join(tenants, ", "))
		}
		return a.sendRelease(ctx, client, &pb.Release{Tenant: tenants[0], TicketId: ticketID, Comment: strings.ToValidUTF8(comment, "")})
	})
}

func (a *app) sendRelease(ctx context.Context, client *bus.Client, request *pb.Release) error {
	if _, err := bus.Ask[*pb.ReleaseReceipt](ctx, client, bus.Releases, request); err != nil {
		return err
	}
	queues := bus.MainQueues
	if state, _ := halt.Read(ctx, client, request.Tenant); state.Halted {
		queues = nil // a halted queue would never catch up
	}
	printErr := a.print(request, "Released. `interlock audit show` tells what comes of it.")
	return cmp.Or(printErr, awaitAuditLog(ctx, client, queues...))
}
