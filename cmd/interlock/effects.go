package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) effectsCommand() *cobra.Command {
	list := &cobra.Command{
		Use:   "list",
		Short: "Show the writes that a person must look up",
		Args:  cobra.NoArgs,
		RunE:  a.runAsUser(a.listUnsettled),
	}
	var comment string
	settle := &cobra.Command{
		Use:   "settle ID (done | failed)",
		Short: "Record what you found in the back end: `failed` frees the write's once key and budgets",
		Args:  cobra.ExactArgs(2),
		RunE: a.runAsUser(func(ctx context.Context, client *bus.Client, args []string) error {
			return a.settleWrite(ctx, client, args[0], args[1], comment)
		}),
	}
	settle.Flags().StringVar(&comment, "comment", "", "a comment for the audit log")
	cmd := group("effects", "List and settle the writes whose result is unknown or pending", list, settle)
	a.addUserFlag(cmd)
	return cmd
}

func (a *app) listUnsettled(ctx context.Context, client *bus.Client, _ []string) error {
	nextPage := func(afterID string) ([]*pb.Unsettled, error) {
		page, err := bus.Ask[*pb.UnsettledPage](ctx, client, bus.Unsettled, &pb.UnsettledQuery{AfterId: afterID})
		return page.GetWrites(), err
	}
	return printPages(a.printer, "No write is in doubt.", describeUnsettled, nextPage)
}

func describeUnsettled(write *pb.Unsettled) string {
	return fmt.Sprintf("%s  %s  ticket %s  %s", write.Id, write.Tenant, write.TicketId, write.State) +
		field("customer", write.Customer) +
		describeEffects("call", []*pb.Effect{write.Effect}) +
		field("begun", describeTime(write.BegunAt)) +
		field("why", write.Detail)
}

func (a *app) settleWrite(ctx context.Context, client *bus.Client, id, result, comment string) error {
	if result != "done" && result != "failed" {
		return fmt.Errorf("say whether the write is done or failed, not %q", result)
	}
	settlement := &pb.Settlement{Id: id, Happened: result == "done", Comment: strings.ToValidUTF8(comment, "")}
	if _, err := bus.Ask[*pb.DecisionReceipt](ctx, client, bus.Settlements, settlement); err != nil {
		return err
	}
	printErr := a.print(settlement, "Settled as %s.", result)
	return cmp.Or(printErr, awaitAuditLog(ctx, client))
}
