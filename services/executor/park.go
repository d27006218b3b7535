package executor

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// park makes a job wait for a supervisor, and stores all that the supervisor will see and sign.
func (e *executor) park(ctx context.Context, tenant *compiled.Tenant, job *pb.Job, simulated plansim.Result) (*pb.Job, error) {
	answer, err := e.claimTicket(ctx, job, toPark)
	if err != nil {
		return nil, err
	}
	header := job.Permit.Header
	request := job.Permit.GetState().GetUntrustedInput()
	otherMessages := slices.DeleteFunc(answer.Transcript, func(text string) bool { return strings.Contains(request, text) })
	approval := &pb.Approval{
		Tenant:         header.Tenant,
		TicketId:       header.TicketId,
		Requester:      header.Requester,
		Customer:       simulated.Simulation.Customer,
		Skill:          header.Skill,
		SkillVersion:   header.SkillVersion,
		PolicyVersion:  job.Permit.PolicyVersion,
		UntrustedInput: request,
		Transcript:     otherMessages,
		Reads:          simulated.Simulation.Reads,
		Effects:        simulated.Simulation.Effects,
		Grounds:        simulated.Grounds(),
		ExpiresAt:      timestamppb.New(time.Now().Add(tenant.Policy.ApprovalExpiry)),
	}
	content, err := proto.Marshal(approval)
	if err != nil {
		return nil, fmt.Errorf("encoding an approval: %w", err)
	}
	approval.Id = fmt.Sprintf("%.8x", sha256.Sum256(content))
	return e.ledger.Park(ctx, keyOf(job), approval)
}

// announce tells the console's webhook, if there is one, of a job that waits for a decision.
func (e *executor) announce(ctx context.Context, job *pb.Job) error {
	approval := job.Approval
	waiting := approval != nil && job.Decision == nil && job.Outcome == nil
	if !waiting || e.host.Config.Console.Webhook == nil {
		return nil
	}
	announcement := &pb.Announcement{
		Header:     &pb.Header{Tenant: approval.Tenant, Skill: approval.Skill},
		ApprovalId: approval.Id,
		ExpiresAt:  approval.ExpiresAt,
	}
	for _, effect := range approval.Effects {
		announcement.Tools = append(announcement.Tools, effect.Tool)
	}
	return e.host.Send(ctx, announcement)
}

func requestedEvent(approval *pb.Approval) event.Event {
	return event.Event{
		Kind:     event.ApprovalRequested,
		Customer: approval.Customer,
		Facts: event.Facts{
			"approval":   approval.Id,
			"grounds":    strings.Join(approval.Grounds, "; "),
			"expires_at": approval.ExpiresAt.AsTime().Format(time.RFC3339),
		},
		Personal: event.Personal{"plan": &pb.Simulation{Effects: approval.Effects}},
	}
}
