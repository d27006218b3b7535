package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/tenant/settings"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) quarantineCommand() *cobra.Command {
	var tenant, comment string
	command := func(use, short string, args int, do func(ctx context.Context, p *bus.Client, tenants, args []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(args), RunE: func(cmd *cobra.Command, args []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			name, err := a.user(c)
			if err != nil {
				return err
			}
			tenants := c.Users.Tenants(name, settings.Viewer)
			if tenant != "" {
				tenants = []string{tenant}
			}
			return a.withUser(cmd.Context(), c, ticketServices(c), func(p *bus.Client) error { return do(cmd.Context(), p, tenants, args) })
		}}
	}
	release := command("release TICKET", "Send a false alarm past the screen; every other guard still applies", 1,
		func(ctx context.Context, p *bus.Client, tenants, args []string) error {
			if len(tenants) != 1 {
				return fmt.Errorf("choose a tenant with --tenant: %s", strings.Join(tenants, ", "))
			}
			return a.release(ctx, p, &pb.Release{Tenant: tenants[0], TicketId: args[0], Comment: strings.ToValidUTF8(comment, "")})
		})
	release.Flags().StringVar(&comment, "comment", "", "a remark for the audit log")
	cmd := group("quarantine", "List and release the tickets that the injection screen stopped",
		command("list", "Show each, newest first, with the words that the screen caught", 0, a.listQuarantine), release)
	cmd.PersistentFlags().StringVar(&tenant, "tenant", "", "only this tenant's tickets; `release` needs it if you have several")
	return a.underUser(cmd)
}

func (a *app) listQuarantine(ctx context.Context, p *bus.Client, tenants, _ []string) error {
	if err := settle(ctx, p); err != nil {
		return err
	}
	none := true
	for _, tenant := range tenants {
		for t, err := range p.EachTicket(ctx, &pb.TicketQuery{Tenant: tenant, Status: outcome.Quarantined}) {
			if none = false; err == nil {
				err = a.print(t, "%s  %s  %s%s", t.TicketId, t.Tenant, t.ReceivedAt.AsTime().Format(time.RFC3339),
					field("from", t.Requester)+field("wrote", t.UntrustedInput)+field("caught", t.UntrustedSpan)+field("rule", t.Rule))
			}
			if err != nil {
				return err
			}
		}
	}
	if none && !a.json {
		notify("Nothing is in quarantine.")
	}
	return nil
}

func (a *app) release(ctx context.Context, p *bus.Client, r *pb.Release) error {
	if _, err := bus.Ask[*pb.ReleaseReceipt](ctx, p, bus.Releases, r); err != nil {
		return err
	}
	way := bus.MainQueues
	if state, _ := halt.Read(ctx, p, r.Tenant); state.Halted {
		way = nil
	}
	return cmp.Or(a.print(r, "Released. `interlock audit show` tells what comes of it."), settle(ctx, p, way...))
}
