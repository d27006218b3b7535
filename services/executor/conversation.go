package executor

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/dialogue"
	"github.com/interlock/interlock/internal/extract"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/seal"
	"github.com/interlock/interlock/internal/stage"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// ownTicket has ingest promise that nothing but the ledger will end the ticket, and say whether its
// conversation still wants the plan. Once that has acted, only a human agent's reply stops it.
func (e *executor) ownTicket(ctx context.Context, t *config.Tenant, job *pb.Job, acted bool) error {
	h := job.Permit.Header
	answer, err := bus.Ask[*pb.ClaimAnswer](ctx, e.host.Party, bus.Claims, &pb.Claim{Header: h})
	switch {
	case bus.Unanswered(err) || answer.GetUnread():
		return stage.ErrWait // without ingest, giving up would reach nobody either
	case err != nil:
		return err
	case !proto.Equal(answer.Header, h):
		return errors.New("ingest's answer is about another ticket")
	case !answer.Granted:
		return &outcome.Stop{Reason: outcome.AlreadyEnded}
	case answer.Taken:
		return &outcome.Stop{Reason: outcome.WithPerson}
	}
	request := &pb.Request{Header: h, State: job.Permit.State}
	for _, later := range answer.FollowUps {
		if m := extract.Message(t, later.UntrustedInput, request.State); !acted && m.On(request, later.Direct) != dialogue.Aside {
			return &outcome.Stop{Reason: outcome.Superseded}
		}
	}
	return nil
}

// remark shows a message to a plan's approver, and may end the plan. It can never let one run.
func (e *executor) remark(ctx context.Context, verified seal.Verified[*pb.Remark]) (*pb.RemarkReceipt, error) {
	r := verified.Message()
	key := ledger.KeyOf(r.Header)
	if _, err := e.ledger.Remark(ctx, key, r.UntrustedInput); err != nil || r.Ends == "" {
		return &pb.RemarkReceipt{}, err
	}
	job, err := e.ledger.Decline(ctx, key, &outcome.Stop{Reason: outcome.Reason(r.Ends)})
	if err != nil || job.Outcome.GetReason() != r.Ends {
		return &pb.RemarkReceipt{}, err
	}
	return &pb.RemarkReceipt{Ended: true}, e.host.Send(ctx, &pb.Wake{Header: job.Permit.Header})
}
