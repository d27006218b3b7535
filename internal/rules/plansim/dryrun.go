package plansim

import (
	"context"
	"strings"

	"github.com/interlock/interlock/internal/rules/rulebook"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Forecast is what would become of a ticket.
type Forecast struct {
	// Outcome is the first that a live tenant would publish, except that its effects are those of
	// the whole plan, even one that must wait for approval.
	Outcome *pb.Outcome
	// Result has no Simulation if the ticket would not reach the sandbox.
	Result
}

// DryRun does for a request what risk and the sandbox would. The harmless caller must be one that changes nothing.
func DryRun(ctx context.Context, rules *rulebook.Rulebook, request *pb.Request, harmless tool.Caller) (Forecast, error) {
	from := request.GetHeader()
	h := &pb.Header{
		Tenant: rules.Name, TicketId: from.GetTicketId(), ConversationId: from.GetConversationId(),
		Requester: from.GetRequester(), Intent: from.GetIntent(), Mode: pb.Mode_MODE_DRY,
	}
	var r Result
	_, err := rules.ChooseSkill(h, request.GetState())
	if err == nil {
		r, err = Run(ctx, rules, &pb.Permit{Header: h, State: request.GetState(), PolicyVersion: rules.Policy.Version}, harmless)
	}
	var o *pb.Outcome
	switch stop, stopped := outcome.AsStop(err); {
	case stopped:
		o = stop.Outcome(outcome.Escalated)
	case err != nil:
		return Forecast{}, err
	case r.NeedsApproval():
		o = outcome.Stopf(outcome.NeedsApproval, "%s", strings.Join(r.Grounds(), "; ")).Outcome(outcome.AwaitingApproval)
		o.Effects = Public(r.Simulation.Effects)
	default:
		o = r.Ending
		o.Effects = Public(r.Simulation.Effects)
	}
	result := Ended(h, o)
	result.Result = r
	return result, nil
}

// Ended returns the forecast for a ticket that ends in o.
func Ended(h *pb.Header, o *pb.Outcome) Forecast {
	o.Tenant, o.TicketId, o.Intent, o.Skill, o.Final = h.Tenant, h.TicketId, h.Intent, h.Skill, outcome.IsFinal(o.Status)
	return Forecast{Outcome: o}
}
