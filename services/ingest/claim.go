package ingest

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/understand/dialogue"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// claim promises the executor that from now on only its ledger can end the ticket.
// Otherwise a duplicate in an earlier stage could report "nothing was done" while money moved.
// It also says whether the ticket is a yes, and what has happened in the conversation since.
func (in *ingest) claim(ctx context.Context, verified seal.Verified[*pb.Claim]) (*pb.ClaimAnswer, error) {
	claim := verified.Message()
	h := claim.GetHeader()
	open := func(r *pb.TicketRecord) bool {
		same := r.ConversationId == h.GetConversationId() && proto.Equal(r.Header.GetRequester(), h.GetRequester())
		return r.Format != 0 && same && !r.Outcome.GetFinal() && h.GetAttempt() >= r.Attempt
	}
	record, err := in.records.ticket(ctx, h.GetTenant(), h.GetTicketId(), func(r *pb.TicketRecord) (_ bool, err error) {
		if r.Claimed || !open(r) {
			return false, nil
		}
		r.Claimed = true
		r.Consent, err = in.consent(ctx, r)
		return true, err
	})
	answer := &pb.ClaimAnswer{Header: h, Granted: record.Claimed && open(record), Consent: record.Consent}
	if err != nil || !answer.Granted {
		return answer, err
	}
	// In this order, a message that moves from the intake to the conversation meanwhile is seen in one of them.
	if record.ConversationId != "" {
		if answer.Unread, err = in.hasUnread(ctx, h.Tenant, record.ConversationId); err != nil {
			return nil, fmt.Errorf("looking through the intake: %w", err)
		}
	}
	c, err := in.records.conversation(ctx, h.Tenant, record.ConversationId, nil)
	if err != nil {
		return nil, err
	}
	if claim.ForApproval {
		answer.Transcript = c.transcript(record.Message)
	}
	// A record that has lost the ticket may have lost the messages that followed it too.
	lost := record.ConversationId != "" && h.Requester.Identity() != "" && !c.awaits(h.TicketId)
	answer.Taken = c.taken() || lost
	answer.FollowUps, err = in.followUps(ctx, c, &pb.Request{Header: h, State: claim.State})
	return answer, err
}

// consent goes by ingest's own copies of the question and of the message, so that no reader can supply a yes.
// It is nil for any other ticket.
func (in *ingest) consent(ctx context.Context, r *pb.TicketRecord) (*pb.Consent, error) {
	h := r.Header
	c, err := in.records.conversation(ctx, h.GetTenant(), r.ConversationId, nil)
	if err != nil || c.place(h.GetTicketId()) != 0 {
		return nil, err
	}
	thread := c.thread(c.Line[0].Identity)
	if !dialogue.Read(c.markRepeats(r.Message)).Confirms(thread) {
		return nil, nil
	}
	return &pb.Consent{Confirmation: thread.Question.Confirmation, AskedIn: thread.Latest.Header.GetTicketId()}, nil
}

// followUps returns the bearing on a request of each later message of its requester that is still in the line.
func (in *ingest) followUps(ctx context.Context, c conversation, request *pb.Request) (all []*pb.FollowUp, err error) {
	h := request.Header
	identity, place := h.Requester.Identity(), c.place(h.TicketId)
	thread := c.thread(identity)
	if place >= 0 { // the thread doesn't have the request yet
		thread = &pb.Thread{Latest: request}
	}
	for _, turn := range c.Line[place+1:] {
		if turn.Identity != identity || identity == "" {
			continue
		}
		later, err := in.records.ticket(ctx, h.Tenant, turn.TicketId, nil)
		if err != nil {
			return nil, err
		}
		bearing := dialogue.Read(c.markRepeats(later.Message)).On(thread, request)
		all = append(all, &pb.FollowUp{TicketId: turn.TicketId, Bearing: bearing})
		if bearing != pb.Bearing_BEARING_NONE { // a "never mind" that follows may be about this message
			thread = &pb.Thread{}
		}
	}
	return all, nil
}

// knows returns a test of whether a conversation has numbered a ticket.
func (in *ingest) knows(tenant, id string) func(context.Context, string) (bool, error) {
	return func(ctx context.Context, ticket string) (bool, error) {
		c, err := in.records.conversation(ctx, tenant, id, nil)
		return c.knows(ticket), err
	}
}
