package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// outcomePatience is how long a decision's command stays to show what came of it.
const outcomePatience = 30 * time.Second

func (a *app) approvalsCommand() *cobra.Command {
	var comment string
	decision := func(verb, short string, approved bool) *cobra.Command {
		cmd := &cobra.Command{Use: verb + " ID", Short: short, Args: cobra.ExactArgs(1)}
		cmd.RunE = a.asUser(func(ctx context.Context, p *bus.Client, args []string) error {
			return a.decide(ctx, p, args[0], &pb.Decision{Approved: approved, Comment: strings.ToValidUTF8(comment, "")})
		})
		cmd.Flags().StringVar(&comment, "comment", "", "a remark for the audit log")
		return cmd
	}
	return a.underUser(group("approvals", "List and decide the plans that wait for a supervisor",
		&cobra.Command{Use: "list", Short: "Show what waits, with its exact effects", Args: cobra.NoArgs, RunE: a.asUser(a.listApprovals)},
		decision("approve", "Let a plan run, once and with exactly the listed arguments", true),
		decision("reject", "Send the ticket to a person, with no effect; this also takes back an approval that has not run", false)))
}

func (a *app) listApprovals(ctx context.Context, p *bus.Client, _ []string) error {
	return printPages(a.printer, "Nothing waits for approval.", describeApproval, func(afterID string) ([]*pb.Approval, error) {
		page, err := bus.Ask[*pb.ApprovalPage](ctx, p, bus.Approvals, &pb.ApprovalQuery{AfterId: afterID, ToShow: true})
		return page.GetApprovals(), err
	})
}

func describeApproval(a *pb.Approval) string {
	text := fmt.Sprintf("%s  %s  ticket %s  %s", a.Id, a.Tenant, a.TicketId, a.Skill) +
		field("state", approvalState(a)) + field("from", a.Requester.Name()) + field("wrote", a.UntrustedInput)
	for _, message := range a.Transcript {
		text += field("and", message)
	}
	for _, remark := range a.Remarks {
		text += field("since", remark)
	}
	for _, read := range a.Reads {
		for _, row := range read.Rows {
			text += field("read", read.Tool+": "+value.Describe(row))
		}
	}
	return text + describeEffects("will do", a.Effects) + field("because", strings.Join(a.Grounds, "; ")) +
		field("expires", a.ExpiresAt.AsTime().Format(time.RFC3339))
}

func approvalState(a *pb.Approval) string {
	switch {
	case a.ApprovedBy != "":
		return fmt.Sprintf("approved by %s, and not yet run; `interlock approvals reject %s` takes that back", a.ApprovedBy, a.Id)
	case a.LapsedApprover != "":
		return fmt.Sprintf("look again: %s approved it, and the customer has written since", a.LapsedApprover)
	default:
		return ""
	}
}

func (a *app) decide(ctx context.Context, p *bus.Client, id string, d *pb.Decision) error {
	query := &pb.ApprovalQuery{Id: id}
	page, err := bus.Ask[*pb.ApprovalPage](ctx, p, bus.Approvals, query)
	if err != nil {
		return err
	}
	if len(page.Approvals) != 1 || page.Approvals[0].Id != id {
		return fmt.Errorf("there is no approval %q; see `interlock approvals list`", id)
	}
	d.Approval = page.Approvals[0]
	if d.Approved && page.Waiting && int(page.RemarksSeen) < len(d.Approval.Remarks) {
		return errors.New("the customer has written since you last looked at this plan; look again with `interlock approvals list`, and then decide")
	}
	if _, err := bus.Ask[*pb.DecisionReceipt](ctx, p, bus.Decisions, d); err != nil {
		return err
	}

	result := object{"id": id, "ticket_id": d.Approval.TicketId, "approved": d.Approved}
	text := map[bool]string{true: "Approved.", false: "Rejected."}[d.Approved]
	page = awaitEffect(ctx, p, d.Approval.Tenant, query)
	if page == nil {
		return a.print(result, "%s The decision is stored, and takes effect as soon as the executor can act.", text)
	}
	o := page.Outcome
	if o == nil {
		return errors.New("the customer wrote before the plan could run, so the approval has lapsed; look again with `interlock approvals list`")
	}
	o.Tenant, o.TicketId, o.Skill, o.Final = d.Approval.Tenant, d.Approval.TicketId, d.Approval.Skill, true
	result["outcome"] = wire{o}
	if err := settle(ctx, p, bus.Wake, bus.Results); err != nil {
		return err
	}
	return a.print(result, "%s\n%s", text, describeOutcome(o))
}

// awaitEffect returns a decided plan once it has ended or its approval has lapsed, and nil if neither happens soon.
func awaitEffect(ctx context.Context, p *bus.Client, tenant string, query *pb.ApprovalQuery) *pb.ApprovalPage {
	ctx, cancel := context.WithTimeout(ctx, outcomePatience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(25 * time.Millisecond) {
		if page, err := bus.Ask[*pb.ApprovalPage](ctx, p, bus.Approvals, query); err == nil && (page.Outcome != nil || page.Undecided()) {
			return page
		}
		if state, _ := halt.Read(ctx, p, tenant); state.Halted {
			break
		}
	}
	return nil
}
