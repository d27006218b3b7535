package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) approvalsCommand() *cobra.Command {
	list := &cobra.Command{
		Use:   "list",
		Short: "Show the plans that wait, with their exact effects",
		Args:  cobra.NoArgs,
		RunE:  a.runAsUser(a.listApprovals),
	}
	approve := a.decideCommand("approve ID", "Let a plan run, once and with exactly the listed arguments", true)
	reject := a.decideCommand("reject ID",
		"Send the ticket to a person, with no effect; this also takes back an approval that has not run", false)
	cmd := group("approvals", "List and decide the plans that wait for a supervisor", list, approve, reject)
	a.addUserFlag(cmd)
	return cmd
}

func (a *app) listApprovals(ctx context.Context, client *bus.Client, _ []string) error {
	nextPage := func(afterID string) ([]*pb.Approval, error) {
		page, err := bus.Ask[*pb.ApprovalPage](ctx, client, bus.Approvals, &pb.ApprovalQuery{AfterId: afterID, ToShow: true})
		return page.GetApprovals(), err
	}
	return printPages(a.printer, "Nothing waits for approval.", describeApproval, nextPage)
}

func describeApproval(approval *pb.Approval) string {
	text := fmt.Sprintf("%s  %s  ticket %s  %s", approval.Id, approval.Tenant, approval.TicketId, approval.Skill) +
		field("state", describeApprovalState(approval)) +
		field("from", approval.Requester.Name()) +
		field("wrote", approval.UntrustedInput)
	for _, message := range approval.Transcript {
		text += field("and", message)
	}
	for _, remark := range approval.Remarks {
		text += field("since", remark)
	}
	for _, read := range approval.Reads {
		for _, row := range read.Rows {
			text += field("read", read.Tool+": "+value.Describe(row))
		}
	}
	return text +
		describeEffects("will do", approval.Effects) +
		field("because", strings.Join(approval.Grounds, "; ")) +
		field("expires", describeTime(approval.ExpiresAt))
}

// describeApprovalState is empty for a plan that nobody has approved yet.
func describeApprovalState(approval *pb.Approval) string {
	switch {
	case approval.ApprovedBy != "":
		return fmt.Sprintf("approved by %s, and not yet run; `interlock approvals reject %s` takes that back",
			approval.ApprovedBy, approval.Id)
	case approval.LapsedApprover != "":
		return fmt.Sprintf("look again: %s approved it, and the customer has written since", approval.LapsedApprover)
	default:
		return ""
	}
}
