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

// DryRun does for a request what risk and the sandbox would. Its calls go to readOnly, which must change nothing.
func DryRun(ctx context.Context, rules *rulebook.Rulebook, request *pb.Request, readOnly tool.Caller) (Forecast, error) {
	original := request.GetHeader()
	header := &pb.Header{
		Tenant:         rules.Name,
		TicketId:       original.GetTicketId(),
		ConversationId: original.GetConversationId(),
		Requester:      original.GetRequester(),
		Intent:         original.GetIntent(),
		Mode:           pb.Mode_MODE_DRY,
	}
	result, err := chooseAndRun(ctx, rules, header, request.GetState(), readOnly)
	var first *pb.Outcome
	switch stop, stopped := outcome.AsStop(err); {
	case stopped:
		first = stop.Outcome(outcome.Escalated)
	case err != nil:
		return Forecast{}, err
	case result.NeedsApproval():
		first = outcome.Stopf(outcome.NeedsApproval, "%s", strings.Join(result.Grounds(), "; ")).Outcome(outcome.AwaitingApproval)
		first.Effects = Public(result.Simulation.Effects)
	default:
		first = result.Ending
		first.Effects = Public(result.Simulation.Effects)
	}
	forecast := Ended(header, first)
	forecast.Result = result
	return forecast, nil
}

func chooseAndRun(ctx context.Context, rules *rulebook.Rulebook, header *pb.Header, state *pb.State, readOnly tool.Caller) (Result, error) {
	if _, err := rules.ChooseSkill(header, state); err != nil {
		return Result{}, err
	}
	return Run(ctx, rules, &pb.Permit{Header: header, State: state, PolicyVersion: rules.Policy.Version}, readOnly)
}

// Ended returns the forecast for a ticket that ends in an outcome. It fills in the outcome's fields that come from the header.
func Ended(header *pb.Header, o *pb.Outcome) Forecast {
	o.Tenant = header.Tenant
	o.TicketId = header.TicketId
	o.Intent = header.Intent
	o.Skill = header.Skill
	o.Final = outcome.IsFinal(o.Status)
	return Forecast{Outcome: o}
}
