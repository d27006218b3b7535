package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) effectsCommand() *cobra.Command {
	var comment string
	settleCommand := &cobra.Command{
		Use:   "settle ID (done | failed)",
		Short: "Record what you found in the target: `failed` frees the write's once key and budgets",
		Args:  cobra.ExactArgs(2),
		RunE: a.asUser(func(ctx context.Context, p *bus.Client, args []string) error {
			id, finding := args[0], args[1]
			if finding != "done" && finding != "failed" {
				return fmt.Errorf("say whether the write is done or failed, not %q", finding)
			}
			s := &pb.Settlement{Id: id, Happened: finding == "done", Comment: strings.ToValidUTF8(comment, "")}
			if _, err := bus.Ask[*pb.DecisionReceipt](ctx, p, bus.Settlements, s); err != nil {
				return err
			}
			return cmp.Or(a.print(s, "Settled as %s.", finding), settle(ctx, p))
		}),
	}
	settleCommand.Flags().StringVar(&comment, "comment", "", "a remark for the audit log")
	return a.underUser(group("effects", "List and settle the writes whose result is unknown or pending",
		&cobra.Command{Use: "list", Short: "Show the writes that a person must look up", Args: cobra.NoArgs, RunE: a.asUser(a.listUnsettled)},
		settleCommand))
}

func (a *app) listUnsettled(ctx context.Context, p *bus.Client, _ []string) error {
	return printPages(a.printer, "No write is in doubt.", describeUnsettled, func(afterID string) ([]*pb.Unsettled, error) {
		page, err := bus.Ask[*pb.UnsettledPage](ctx, p, bus.Unsettled, &pb.UnsettledQuery{AfterId: afterID})
		return page.GetWrites(), err
	})
}

func describeUnsettled(w *pb.Unsettled) string {
	return fmt.Sprintf("%s  %s  ticket %s  %s", w.Id, w.Tenant, w.TicketId, w.State) + field("customer", w.Customer) +
		describeEffects("call", []*pb.Effect{w.Effect}) + field("begun", w.BegunAt.AsTime().Format(time.RFC3339)) + field("why", w.Detail)
}
