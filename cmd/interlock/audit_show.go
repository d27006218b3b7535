package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) auditShowCommand() *cobra.Command {
	var tenant string
	cmd := &cobra.Command{
		Use:   "show TICKET",
		Short: "Show every decision about one ticket",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.showTicketEvents(cmd.Context(), tenant, args[0])
		},
	}
	cmd.Flags().StringVar(&tenant, "tenant", "", "only this tenant's ticket")
	a.addOptionalUserFlag(cmd)
	return cmd
}

func (a *app) showTicketEvents(ctx context.Context, tenant, ticketID string) error {
	if ticketID == "" { // an empty id would match every event
		return errors.New("name a ticket")
	}
	var entries []*pb.AuditEntry
	collect := func(entry *pb.AuditEntry) error {
		entries = append(entries, entry)
		return nil
	}
	if err := a.queryAuditLog(ctx, &pb.AuditQuery{Tenant: tenant, TicketId: ticketID}, collect); err != nil {
		return err
	}
	if len(entries) == 0 {
		return fmt.Errorf("the log has nothing about a ticket %q", ticketID)
	}
	// Sort by time, because after a crash the log may have stored an event later than those that followed it.
	slices.SortStableFunc(entries, func(x, y *pb.AuditEntry) int { return x.Event.At.AsTime().Compare(y.Event.At.AsTime()) })
	for _, entry := range entries {
		if err := a.printAuditEntry(entry, true); err != nil {
			return err
		}
	}
	return nil
}
