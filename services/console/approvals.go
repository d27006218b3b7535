package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type approvalsPage struct {
	Approvals []*pb.Approval
	// After is the id at which a next page starts, if there is one.
	After string
}

func (v *visit) approvals() error {
	var page approvalsPage
	for after := v.query("after"); len(page.Approvals) <= limit.Cards; after = page.Approvals[len(page.Approvals)-1].Id {
		answer, err := ask[*pb.ApprovalPage](v, bus.Approvals, &pb.ApprovalQuery{Tenant: v.tenant.Name, AfterId: after})
		if err != nil {
			return err
		} else if len(answer.Approvals) == 0 {
			return v.show("approvals", "approvals", "Approvals", page)
		}
		page.Approvals = append(page.Approvals, answer.Approvals...)
	}
	page.Approvals, page.After = page.Approvals[:limit.Cards], page.Approvals[limit.Cards-1].Id
	return v.show("approvals", "approvals", "Approvals", page)
}

// findApproval takes no answer but one about the approval in the path, since that is what the user will sign.
func (v *visit) findApproval() (*pb.ApprovalPage, error) {
	id := v.r.PathValue("id")
	page, err := ask[*pb.ApprovalPage](v, bus.Approvals, &pb.ApprovalQuery{Tenant: v.tenant.Name, Id: id})
	if bus.Unanswered(err) {
		return nil, err
	} else if err != nil || len(page.Approvals) != 1 || page.Approvals[0].Id != id || page.Approvals[0].Tenant != v.tenant.Name {
		return nil, errNotFound
	}
	return page, nil
}

func (v *visit) approval() error {
	page, err := v.findApproval()
	if err != nil {
		return err
	}
	return v.show("approvals", "approval", "Approval", page)
}

func (v *visit) decide() error {
	approved, err := v.choice("decision", "approve", "reject")
	if err != nil {
		return err
	}
	page, err := v.findApproval()
	if err != nil {
		return err
	}
	a := page.Approvals[0]
	if _, err := ask[*pb.DecisionReceipt](v, bus.Decisions, &pb.Decision{Approval: a, Approved: approved, Comment: v.field("comment")}); err != nil {
		return err
	}
	n := notice{Text: map[bool]string{true: "Approved.", false: "Rejected."}[approved], Ticket: a.TicketId}
	if o := v.awaitOutcome(); o == nil {
		n.Text += " The decision is stored, and takes effect as soon as the executor can act."
	} else {
		n.Text += fmt.Sprintf(" The ticket is %s. %s", strings.ToLower(statusName(o.Status)), o.Detail)
	}
	return v.conclude("approvals", n, bus.Wake, bus.Results)
}

// awaitOutcome returns nil if the plan hasn't ended soon.
func (v *visit) awaitOutcome() *pb.Outcome {
	for deadline := time.Now().Add(limit.Aftermath); time.Now().Before(deadline) && !v.host.Halt.Halted(); time.Sleep(25 * time.Millisecond) {
		if page, err := v.findApproval(); err != nil || page.Outcome != nil {
			return page.GetOutcome()
		}
	}
	return nil
}
