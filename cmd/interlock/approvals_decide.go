package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// outcomeTimeout is how long `approve` and `reject` wait to show the ticket's outcome.
const outcomeTimeout = 30 * time.Second

// decideCommand returns `approvals approve` or `approvals reject`.
func (a *app) decideCommand(use, short string, approved bool) *cobra.Command {
	var comment string
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: a.runAsUser(func(ctx context.Context, client *bus.Client, args []string) error {
			return a.decide(ctx, client, args[0], approved, comment)
		}),
	}
	cmd.Flags().StringVar(&comment, "comment", "", "a comment for the audit log")
	return cmd
}

func (a *app) decide(ctx context.Context, client *bus.Client, id string, approved bool, comment string) error {
	page, err := askForApproval(ctx, client, id)
	if err != nil {
		return err
	}
	if len(page.Approvals) != 1 || page.Approvals[0].Id != id {
		return fmt.Errorf("there is no approval %q; see `interlock approvals list`", id)
	}
	approval := page.Approvals[0]
	hasUnseenRemarks := page.Waiting && int(page.RemarksSeen) < len(approval.Remarks)
	if approved && hasUnseenRemarks {
		return errors.New("the customer has written since you last looked at this plan; " +
			"look again with `interlock approvals list`, and then decide")
	}
	decision := &pb.Decision{Approval: approval, Approved: approved, Comment: strings.ToValidUTF8(comment, "")}
	if _, err := bus.Ask[*pb.DecisionReceipt](ctx, client, bus.Decisions, decision); err != nil {
		return err
	}
	return a.reportDecision(ctx, client, approval, approved)
}

func askForApproval(ctx context.Context, client *bus.Client, id string) (*pb.ApprovalPage, error) {
	return bus.Ask[*pb.ApprovalPage](ctx, client, bus.Approvals, &pb.ApprovalQuery{Id: id})
}

// reportDecision prints a stored decision, with the ticket's outcome if that comes soon enough.
func (a *app) reportDecision(ctx context.Context, client *bus.Client, approval *pb.Approval, approved bool) error {
	result := object{"id": approval.Id, "ticket_id": approval.TicketId, "approved": approved}
	text := "Rejected."
	if approved {
		text = "Approved."
	}
	page := awaitDecidedPlan(ctx, client, approval)
	if page == nil {
		return a.print(result, "%s The decision is stored, and takes effect as soon as the executor can act.", text)
	}
	if page.Outcome == nil {
		return errors.New("the customer wrote before the plan could run, so the approval has lapsed; " +
			"look again with `interlock approvals list`")
	}
	// The executor's outcome lacks the fields that ingest adds when it publishes one.
	page.Outcome.Tenant = approval.Tenant
	page.Outcome.TicketId = approval.TicketId
	page.Outcome.Skill = approval.Skill
	page.Outcome.Final = true
	result["outcome"] = protoJSON{page.Outcome}
	if err := awaitAuditLog(ctx, client, bus.Wake, bus.Results); err != nil {
		return err
	}
	return a.print(result, "%s\n%s", text, describeOutcome(page.Outcome))
}

// awaitDecidedPlan polls the executor until a decided plan has ended or its approval has lapsed, and returns that answer.
// It returns nil if neither happens within outcomeTimeout, or if the tenant is halted.
func awaitDecidedPlan(ctx context.Context, client *bus.Client, approval *pb.Approval) *pb.ApprovalPage {
	ctx, cancel := context.WithTimeout(ctx, outcomeTimeout)
	defer cancel()
	for ctx.Err() == nil {
		page, err := askForApproval(ctx, client, approval.Id)
		if err == nil && (page.Outcome != nil || page.Undecided()) {
			return page
		}
		if state, _ := halt.Read(ctx, client, approval.Tenant); state.Halted {
			return nil
		}
		time.Sleep(25 * time.Millisecond)
	}
	return nil
}
