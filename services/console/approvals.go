package console

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type approvalsPage struct {
	Approvals []*pb.Approval
	// After is the id at which a next page starts, if there is one.
	After string
}

func (u *userRequest) approvals() error {
	page, err := u.listApprovals(u.query("after"))
	if err != nil {
		return err
	}
	u.noteRemarksShown(page.Approvals)
	return u.show("approvals", "approvals", "Approvals", page)
}

// listApprovals asks the executor for approvals until it has more than fill a page, or there are no more.
func (u *userRequest) listApprovals(afterID string) (approvalsPage, error) {
	var found []*pb.Approval
	for len(found) <= limit.CardsPerPage {
		answer, err := ask[*pb.ApprovalPage](u, bus.Approvals, &pb.ApprovalQuery{Tenant: u.tenant.Name, AfterId: afterID})
		if err != nil {
			return approvalsPage{}, err
		}
		if len(answer.Approvals) == 0 {
			return approvalsPage{Approvals: found}, nil
		}
		found = append(found, answer.Approvals...)
		afterID = found[len(found)-1].Id
	}
	return approvalsPage{Approvals: found[:limit.CardsPerPage], After: found[limit.CardsPerPage-1].Id}, nil
}

func (u *userRequest) noteRemarksShown(approvals []*pb.Approval) {
	for _, approval := range approvals {
		if len(approval.Remarks) > 0 {
			u.remarksShown.Store(approval.Id, strconv.Itoa(len(approval.Remarks)))
		}
	}
}

// hasSeenAllRemarks reports whether the page that sent a decision showed all of the customer's later messages.
// The page's form says how many it showed. For a request without that field, the session's last page counts.
func (u *userRequest) hasSeenAllRemarks(approval *pb.Approval) bool {
	stored, _ := u.remarksShown.Load(approval.Id)
	lastShown, _ := stored.(string)
	return cmp.Or(u.field("seen"), lastShown, "0") == strconv.Itoa(len(approval.Remarks))
}

// findApproval returns the approval in the path. It refuses an answer about any other, since the user will sign what it returns.
func (u *userRequest) findApproval() (*pb.ApprovalPage, error) {
	id := u.request.PathValue("id")
	page, err := ask[*pb.ApprovalPage](u, bus.Approvals, &pb.ApprovalQuery{Tenant: u.tenant.Name, Id: id})
	if bus.Unanswered(err) {
		return nil, err
	}
	if err != nil {
		return nil, httpError{http.StatusNotFound, sentence(err.Error())}
	}
	if len(page.Approvals) != 1 || page.Approvals[0].Id != id || page.Approvals[0].Tenant != u.tenant.Name {
		return nil, errNotFound
	}
	return page, nil
}

func (u *userRequest) approval() error {
	page, err := u.findApproval()
	if err != nil {
		return err
	}
	u.noteRemarksShown(page.Approvals)
	return u.show("approvals", "approval", "Approval", page)
}

// decide approves or rejects a plan.
func (u *userRequest) decide() error {
	approved, err := u.choice("decision", "approve", "reject")
	if err != nil {
		return err
	}
	page, err := u.findApproval()
	if err != nil {
		return err
	}
	approval := page.Approvals[0]
	if approved && page.Undecided() && !u.hasSeenAllRemarks(approval) {
		return u.showNewRemarks()
	}
	decision := &pb.Decision{Approval: approval, Approved: approved, Comment: u.field("comment")}
	if _, err := ask[*pb.DecisionReceipt](u, bus.Decisions, decision); err != nil {
		return err
	}
	message := flash{Text: "Rejected.", Ticket: approval.TicketId}
	if approved {
		message.Text = "Approved."
	}
	result := u.awaitResult()
	switch {
	case result == nil:
		message.Text += " The decision is stored, and takes effect as soon as the executor can act."
	case result.Outcome == nil: // the customer wrote just now, so the approval has lapsed
		return u.showNewRemarks()
	default:
		message.Text += fmt.Sprintf(" The ticket is %s. %s", strings.ToLower(statusName(result.Outcome.Status)), result.Outcome.Detail)
	}
	return u.finishAction("approvals", message, bus.Wake, bus.Results)
}

// showNewRemarks shows the plan again, to a supervisor who approved it without seeing the customer's latest message.
func (u *userRequest) showNewRemarks() error {
	page, err := u.findApproval()
	if err != nil {
		return err
	}
	const warning = "Nothing was done: the customer has written since you opened the page. Look again, and then decide."
	u.flash.Store(&flash{Text: warning, Warning: true})
	render(u.response, http.StatusConflict, "approval", u.frame("approvals", "Approval", page))
	return nil
}

// awaitResult returns a decided plan once it has ended or its approval has lapsed, and nil if neither happens soon.
func (u *userRequest) awaitResult() *pb.ApprovalPage {
	const pollInterval = 25 * time.Millisecond
	deadline := time.Now().Add(limit.ActionResultWait)
	for time.Now().Before(deadline) && !u.host.Halt.Halted() {
		page, err := u.findApproval()
		if err != nil {
			return nil
		}
		if page.Outcome != nil || page.Undecided() {
			return page
		}
		time.Sleep(pollInterval)
	}
	return nil
}
