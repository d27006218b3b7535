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
// The answer also says whether the ticket is a yes, and what has happened in the conversation since.
func (in *ingest) claim(ctx context.Context, verified seal.Verified[*pb.Claim]) (*pb.ClaimAnswer, error) {
	claim := verified.Message()
	h := claim.GetHeader()
	record, err := in.markClaimed(ctx, h)
	if err != nil {
		return nil, err
	}
	answer := &pb.ClaimAnswer{Header: h, Granted: record.Claimed && isClaimable(record, h), Consent: record.Consent}
	if !answer.Granted {
		return answer, nil
	}
	// Look at the intake before the conversation, so that a message which moves from one to the other meanwhile is seen.
	if record.ConversationId != "" {
		answer.Unread, err = in.hasUnread(ctx, h.Tenant, record.ConversationId)
		if err != nil {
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
	// A conversation's record that has lost the ticket may have lost the messages that followed it too, so it counts as taken.
	lost := record.ConversationId != "" && h.Requester.Identity() != "" && !c.awaits(h.TicketId)
	answer.Taken = c.taken() || lost
	answer.FollowUps, err = in.followUps(ctx, c, &pb.Request{Header: h, State: claim.State})
	return answer, err
}

// markClaimed stores the first claim of a ticket, together with whether the ticket is a yes, and returns the record.
func (in *ingest) markClaimed(ctx context.Context, h *pb.Header) (*pb.TicketRecord, error) {
	return in.records.ticket(ctx, h.GetTenant(), h.GetTicketId(), func(r *pb.TicketRecord) (bool, error) {
		if r.Claimed || !isClaimable(r, h) {
			return false, nil
		}
		consent, err := in.consent(ctx, r)
		if err != nil {
			return false, err
		}
		r.Claimed = true
		r.Consent = consent
		return true, nil
	})
}

// isClaimable reports whether a claim's header names the current attempt of a ticket that hasn't ended.
func isClaimable(r *pb.TicketRecord, h *pb.Header) bool {
	sameTicket := r.ConversationId == h.GetConversationId() && proto.Equal(r.Header.GetRequester(), h.GetRequester())
	return exists(r) && sameTicket && !r.Outcome.GetFinal() && h.GetAttempt() >= r.Attempt
}

// consent returns the confirmation to which a ticket says yes, or nil. It reads ingest's own copies of the question and
// of the message, so that the extractor can't supply a yes.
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
func (in *ingest) followUps(ctx context.Context, c conversation, request *pb.Request) ([]*pb.FollowUp, error) {
	h := request.Header
	identity := h.Requester.Identity()
	place := c.place(h.TicketId)
	thread := c.thread(identity)
	if place >= 0 { // the request has no outcome, so the stored thread doesn't have it yet
		thread = &pb.Thread{Latest: request}
	}
	var followUps []*pb.FollowUp
	for _, turn := range c.Line[place+1:] {
		if turn.Identity != identity || identity == "" {
			continue
		}
		later, err := in.records.ticket(ctx, h.Tenant, turn.TicketId, nil)
		if err != nil {
			return nil, err
		}
		bearing := dialogue.Read(c.markRepeats(later.Message)).BearingOn(thread, request)
		followUps = append(followUps, &pb.FollowUp{TicketId: turn.TicketId, Bearing: bearing})
		if bearing != pb.Bearing_BEARING_NONE { // a "never mind" after this message may be about it, and not about the request
			thread = &pb.Thread{}
		}
	}
	return followUps, nil
}
