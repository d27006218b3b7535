package console

import (
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type unsettledPage struct {
	Writes []*pb.Unsettled
	After  string
}

func (v *visit) unsettled() error {
	answer, err := ask[*pb.UnsettledPage](v, bus.Unsettled, &pb.UnsettledQuery{Tenant: v.tenant.Name, AfterId: v.query("after")})
	if err != nil {
		return err
	}
	page := unsettledPage{Writes: answer.Writes}
	if len(page.Writes) > limit.Cards {
		page.Writes, page.After = page.Writes[:limit.Cards], page.Writes[limit.Cards-1].Id
	}
	return v.show("unsettled", "unsettled", "Unknown results", page)
}

func (v *visit) settle() error {
	happened, err := v.choice("finding", "done", "failed")
	if err != nil {
		return err
	}
	if _, err := ask[*pb.DecisionReceipt](v, bus.Settlements, &pb.Settlement{Id: v.r.PathValue("id"), Happened: happened, Comment: v.field("comment")}); err != nil {
		return err
	}
	return v.conclude("unsettled", notice{Text: "Settled as " + v.field("finding") + ". Nothing was sent to the target or the customer."})
}
