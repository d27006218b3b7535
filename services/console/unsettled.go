package console

import (
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type unsettledPage struct {
	Writes []*pb.Unsettled
	// After is the id at which a next page starts, if there is one.
	After string
}

// unsettled lists the writes whose result is unknown.
func (u *userRequest) unsettled() error {
	answer, err := ask[*pb.UnsettledPage](u, bus.Unsettled, &pb.UnsettledQuery{Tenant: u.tenant.Name, AfterId: u.query("after")})
	if err != nil {
		return err
	}
	page := unsettledPage{Writes: answer.Writes}
	if len(page.Writes) > limit.CardsPerPage {
		page.Writes = page.Writes[:limit.CardsPerPage]
		page.After = page.Writes[limit.CardsPerPage-1].Id
	}
	return u.show("unsettled", "unsettled", "Unknown results", page)
}

// settle stores what a supervisor found out about such a write.
func (u *userRequest) settle() error {
	happened, err := u.choice("finding", "done", "failed")
	if err != nil {
		return err
	}
	settlement := &pb.Settlement{Id: u.request.PathValue("id"), Happened: happened, Comment: u.field("comment")}
	if _, err := ask[*pb.DecisionReceipt](u, bus.Settlements, settlement); err != nil {
		return err
	}
	return u.finishAction("unsettled", flash{Text: "Settled as " + u.field("finding") + ". Nothing was sent to the target or the customer."})
}
