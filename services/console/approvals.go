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

func (v *visit) approvals() error {
	var page approvalsPage
	for after := v.query("after"); len(page.Approvals) <= limit.Cards; after = page.Approvals[len(page.Approvals)-1].Id {
		answer, err := ask[*pb.ApprovalPage](v, bus.Approvals, &pb.ApprovalQuery{Tenant: v.tenant.Name, AfterId: after})
		if err != nil {
			return err
		} else if len(answer.Approvals) == 0 {
			v.noteShown(page.Approvals)
			return v.show("approvals", "approvals", "Approvals", page)
		}
		page.Approvals = append(page.Approvals, answer.Approvals...)
	}
	page.Approvals, page.After = page.Approvals[:limit.Cards], page.Approvals[limit.Cards-1].Id
	v.noteShown(page.Approvals)
	return v.show("approvals", "approvals", "Approvals", page)
}

func (v *visit) noteShown(approvals []*pb.Approval) {
	for _, a := range approvals {
		if len(a.Remarks) > 0 {
			v.remarksShown.Store(a.Id, strconv.Itoa(len(a.Remarks)))
		}
	}
}

// hasSeen reports whether the page that sent a decision showed all of the plan's later messages.
// Its form says how many it did. A request without that field goes by the session's last page.
func (v *visit) hasSeen(a *pb.Approval) bool {
	stored, _ := v.remarksShown.Load(a.Id)
	lastShown, _ := stored.(string)
	return cmp.Or(v.field("seen"), lastShown, "0") == strconv.Itoa(len(a.Remarks))
}

// findApproval takes no answer but one about the approval in the path, since that is what the user will sign.
func (v *visit) findApproval() (*pb.ApprovalPage, error) {
	id := v.r.PathValue("id")
	page, err := ask[*pb.ApprovalPage](v, bus.Approvals, &pb.ApprovalQuery{Tenant: v.tenant.Name, Id: id})
	if bus.Unanswered(err) {
		return nil, err
	} else if err != nil {
		return nil, refusal{http.StatusNotFound, sentence(err.Error())}
	} else if len(page.Approvals) != 1 || page.Approvals[0].Id != id || page.Approvals[0].Tenant != v.tenant.Name {
		return nil, errNotFound
	}
	return page, nil
}

func (v *visit) approval() error {
	page, err := v.findApproval()
	if err != nil {
		return err
	}
	v.noteShown(page.Approvals)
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
	if approved && page.Undecided() && !v.hasSeen(a) {
		return v.lookAgain()
	}
	if _, err := ask[*pb.DecisionReceipt](v, bus.Decisions, &pb.Decision{Approval: a, Approved: approved, Comment: v.field("comment")}); err != nil {
		return err
	}
	n := notice{Text: map[bool]string{true: "Approved.", false: "Rejected."}[approved], Ticket: a.TicketId}
	switch page := v.awaitEffect(); {
	case page == nil:
		n.Text += " The decision is stored, and takes effect as soon as the executor can act."
	case page.Outcome == nil:
		return v.lookAgain()
	default:
		n.Text += fmt.Sprintf(" The ticket is %s. %s", strings.ToLower(statusName(page.Outcome.Status)), page.Outcome.Detail)
	}
	return v.conclude("approvals", n, bus.Wake, bus.Results)
}

// lookAgain answers an approval that didn't cover the customer's latest message with the plan as it now stands.
func (v *visit) lookAgain() error {
	page, err := v.findApproval()
	if err != nil {
		return err
	}
	v.notice.Store(&notice{Text: "Nothing was done: the customer has written since you opened the page. Look again, and then decide.", Warning: true})
	render(v.w, http.StatusConflict, "approval", v.frame("approvals", "Approval", page))
	return nil
}

// awaitEffect returns a decided plan once it has ended or its approval has lapsed, and nil if neither happens soon.
func (v *visit) awaitEffect() *pb.ApprovalPage {
	for deadline := time.Now().Add(limit.Aftermath); time.Now().Before(deadline) && !v.host.Halt.Halted(); time.Sleep(25 * time.Millisecond) {
		if page, err := v.findApproval(); err != nil || page.Outcome != nil || page.Undecided() {
			return page
		}
	}
	return nil
}
