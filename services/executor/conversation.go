package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/services/executor/internal/ledger"
)

// A claimPurpose says what the executor will do with a ticket that it claims.
type claimPurpose int

const (
	toWrite claimPurpose = iota
	toPark
)

// claimTicket has ingest promise that only the ledger will end the ticket, and returns the state of the ticket's conversation.
// It stops the job if an agent has the conversation, or if a later message has withdrawn or corrected the request.
func (e *executor) claimTicket(ctx context.Context, job *pb.Job, purpose claimPurpose) (*pb.ClaimAnswer, error) {
	claim := &pb.Claim{Header: job.Permit.Header, State: job.Permit.State, ForApproval: purpose == toPark}
	answer, err := bus.Ask[*pb.ClaimAnswer](ctx, e.host.Client, bus.Claims, claim)
	switch {
	case bus.Unanswered(err):
		return nil, stage.ErrWait // while ingest is down, an escalation would reach nobody either
	case answer.GetUnread():
		return nil, stage.ErrWait // the message that ingest has yet to read may be a retraction
	case err != nil:
		return nil, fmt.Errorf("claiming the ticket from ingest: %w", err)
	case !proto.Equal(answer.Header, claim.Header):
		return nil, errors.New("ingest's answer is about another ticket")
	case !answer.Granted:
		return nil, &outcome.Stop{Reason: outcome.AlreadyEnded}
	case answer.Taken:
		return nil, &outcome.Stop{Reason: outcome.WithPerson}
	case slices.ContainsFunc(answer.FollowUps, func(later *pb.FollowUp) bool { return later.Bearing.EndsPlan() }):
		return nil, &outcome.Stop{Reason: outcome.Superseded}
	default:
		return answer, nil
	}
}

// needsReview reports whether the customer has written something that a supervisor must see before the plan changes a record.
func needsReview(tenant *compiled.Tenant, job *pb.Job, laterMessages []*pb.FollowUp) bool {
	needsConsent := slices.ContainsFunc(job.Simulation.GetEffects(), func(effect *pb.Effect) bool {
		declared := tenant.Tools[effect.Tool]
		return declared == nil || declared.NeedsConsent()
	})
	return slices.ContainsFunc(laterMessages, func(message *pb.FollowUp) bool {
		switch {
		case job.Approval != nil: // an approver sees every message
			_, shown := job.RemarkPlaces[message.TicketId]
			return !shown
		case !needsConsent:
			return false
		case tenant.Vocabulary.FirstFormat: // a format 1 folder holds a plan back only for second thoughts
			return message.Bearing == pb.Bearing_BEARING_DOUBTS
		default: // anything but thanks or a greeting
			return message.Bearing != pb.Bearing_BEARING_NONE
		}
	})
}

// checkConversation is the last check before a write. A retraction or an agent always stops the job.
// What any other message does depends on how far the job has come.
func (x *execution) checkConversation(ctx context.Context, next *tool.Tool) error {
	answer, err := x.claimTicket(ctx, x.job, toWrite)
	if err != nil {
		return err
	}
	review := needsReview(x.tenant, x.job, answer.FollowUps)
	switch {
	case x.wroteWithConsent:
		// The change that the customer asked for has begun, and half of it would be worse than all.
		return nil
	case x.wrote && next.NeedsConsent():
		// Only writes that need no consent have run. It is too late to start over, but not to leave the change undone.
		current, err := x.ledger.Job(ctx, keyOf(x.job))
		if err != nil {
			return err
		}
		if review || current.Overtaken {
			return outcome.Stopf(outcome.WithPerson, "the customer wrote again before %s could run", next.Name)
		}
		return nil
	case !x.wrote && review:
		// Nothing has been written, so the job starts over, and will be parked.
		if _, err := x.ledger.Unfreeze(ctx, keyOf(x.job)); err != nil {
			return err
		}
		return ledger.ErrNotFrozen // stops this run of the skill; advance then starts again from the ledger
	default:
		return nil
	}
}
