// Package dryticket says what would become of one ticket, from its text to its outcome. It makes the stages'
// own decisions in one process, against today's records.
// It holds only the credentials for reading, and touches neither the bus, the ledger nor the audit log.
package dryticket

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/readonly"
	"github.com/interlock/interlock/internal/rules/plansim"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/connections"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/extract"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Result is what would happen.
type Result struct {
	plansim.Forecast
	// CallFailed means that a tool's call ended the plan, and not one of the skill's own expressions.
	CallFailed bool
}

// A Runner takes one tenant's tickets. It is safe for concurrent use.
type Runner struct {
	tenant    *compiled.Tenant
	extractor *extract.Extractor
	reader    *readonly.Client
}

// Open connects to the tenant's back ends.
func Open(c *compiled.Folder, t *compiled.Tenant) (*Runner, error) {
	extractor, err := compiler.NewExtractor(c, t)
	if err != nil {
		return nil, err
	}
	reader, err := connections.OpenReadOnly(c, t, &yamlfile.Problems{})
	if err != nil {
		reader.Close()
		return nil, err
	}
	return &Runner{t, extractor, reader}, nil
}

// Close closes the connections to the back ends.
func (r *Runner) Close() { r.reader.Close() }

// Ticket treats a JSON ticket as if it had been written just now, at the given place in its conversation.
// An error means that a back end failed, and says nothing about the ticket.
func (r *Runner) Ticket(ctx context.Context, message []byte, position uint32) (Result, error) {
	ticket, invalid := intake.Parse(message, false)
	h := &pb.Header{
		Tenant: r.tenant.Name, TicketId: ticket.Id, ConversationId: ticket.ConversationId, Requester: ticket.Requester, Mode: pb.Mode_MODE_DRY,
	}
	if invalid != nil {
		return Result{Forecast: plansim.Ended(h, invalid.Outcome(outcome.Rejected))}, nil
	}
	if o := intake.Ignore(ticket); o != nil {
		return Result{Forecast: plansim.Ended(h, o)}, nil
	}
	now := timestamppb.Now()
	finding, err := r.extractor.Read(ctx, &pb.Accepted{
		Arrival:        &pb.Arrival{ReceivedAt: now, CreatedAt: now, Position: position},
		UntrustedInput: intake.UntrustedInput(ticket),
	})
	if err != nil {
		return Result{}, err
	}
	h.Intent = finding.Intent
	if finding.Verdict.Injection {
		return Result{Forecast: plansim.Ended(h, outcome.New(outcome.Quarantined, outcome.Injection))}, nil
	}
	callFailed := false
	read := func(ctx context.Context, call tool.Call) ([]value.Row, error) {
		rows, err := r.reader.Call(ctx, call)
		callFailed = err != nil
		return rows, err
	}
	forecast, err := plansim.DryRun(ctx, &r.tenant.Rulebook, &pb.Request{Header: h, State: finding.State}, read)
	return Result{forecast, callFailed}, err
}
