// Package dry says what would become of a ticket, by the stages' own decisions and against today's records.
// It holds only the credentials for reading, and touches neither the bus, the ledger nor the audit log.
package dry

import (
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/extract"
	"github.com/interlock/interlock/internal/intake"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/reading"
	"github.com/interlock/interlock/internal/rehearsal"
	"github.com/interlock/interlock/internal/source"
	"github.com/interlock/interlock/internal/tool"
	"github.com/interlock/interlock/internal/value"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Result is what would happen.
type Result struct {
	// Outcome is the first that a live tenant would publish, but that its effects are those of
	// the whole plan, even one that must wait for approval.
	Outcome *pb.Outcome
	// Rehearsal has no Simulation if the ticket would not reach the sandbox.
	rehearsal.Rehearsal
	// CallFailed means that a tool's call ended the plan, and not one of the skill's own expressions.
	CallFailed bool
}

// A Runner takes one tenant's tickets. It is safe for concurrent use.
type Runner struct {
	tenant    *config.Tenant
	extractor *extract.Extractor
	reader    *reading.Reader
}

// Open connects to the tenant's back ends.
func Open(c *config.Config, t *config.Tenant) (*Runner, error) {
	extractor, err := extract.New(c, t)
	if err != nil {
		return nil, err
	}
	reader, err := reading.Open(c, t, &source.Problems{})
	if err != nil {
		reader.Close()
		return nil, err
	}
	return &Runner{t, extractor, reader}, nil
}

// Close hangs up.
func (r *Runner) Close() { r.reader.Close() }

// Ticket treats a JSON ticket as if it had been written just now, at the given place in its conversation.
// An error means that a back end failed, and says nothing about the ticket.
func (r *Runner) Ticket(ctx context.Context, message []byte, position uint32) (Result, error) {
	ticket, invalid := intake.Parse(message, false)
	h := &pb.Header{Tenant: r.tenant.Name, TicketId: ticket.Id, ConversationId: ticket.ConversationId, Requester: ticket.Requester, Mode: pb.Mode_MODE_DRY}
	if invalid != nil {
		return ended(h, invalid.Outcome(outcome.Rejected)), nil
	}
	if o := intake.Ignore(ticket); o != nil {
		return ended(h, o), nil
	}
	now := timestamppb.Now()
	f, err := r.extractor.Read(ctx, &pb.Accepted{
		Arrival:        &pb.Arrival{ReceivedAt: now, CreatedAt: now, Position: position},
		UntrustedInput: &pb.UntrustedInput{Subject: ticket.Subject, Body: ticket.Body, Language: ticket.Language},
	})
	if err != nil {
		return Result{}, err
	}
	if h.Intent = f.Intent; f.Verdict.Injection {
		return ended(h, outcome.New(outcome.Quarantined, outcome.Injection)), nil
	}
	callFailed := false
	result, err := Request(ctx, r.tenant, &pb.Request{Header: h, State: f.State}, func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		rows, err := r.reader.Call(ctx, call)
		callFailed = err != nil
		return rows, err
	})
	result.CallFailed = callFailed
	return result, err
}

// Request gates and rehearses what the extractor found. The caller must be one that changes nothing.
func Request(ctx context.Context, t *config.Tenant, request *pb.Request, harmless tool.Caller) (Result, error) {
	from := request.GetHeader()
	h := &pb.Header{
		Tenant: t.Name, TicketId: from.GetTicketId(), ConversationId: from.GetConversationId(),
		Requester: from.GetRequester(), Intent: from.GetIntent(), Mode: pb.Mode_MODE_DRY,
	}
	var r rehearsal.Rehearsal
	_, err := t.Admit(h, request.GetState())
	if err == nil {
		r, err = rehearsal.Run(ctx, t, &pb.Permit{Header: h, State: request.GetState(), PolicyVersion: t.Policy.Version}, harmless)
	}
	var o *pb.Outcome
	switch stop, stopped := outcome.AsStop(err); {
	case stopped:
		o = stop.Outcome(outcome.Escalated)
	case err != nil:
		return Result{}, err
	case r.NeedsApproval():
		o = outcome.Stopf(outcome.NeedsApproval, "%s", strings.Join(r.Grounds(), "; ")).Outcome(outcome.AwaitingApproval)
		o.Effects = rehearsal.Public(r.Simulation.Effects)
	default:
		o = r.Ending
		o.Effects = rehearsal.Public(r.Simulation.Effects)
	}
	result := ended(h, o)
	result.Rehearsal = r
	return result, nil
}

func ended(h *pb.Header, o *pb.Outcome) Result {
	o.Tenant, o.TicketId, o.Intent, o.Skill, o.Final = h.Tenant, h.TicketId, h.Intent, h.Skill, outcome.IsFinal(o.Status)
	return Result{Outcome: o}
}
