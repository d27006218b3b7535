// Package extractor turns each ticket's text into a request: an intent, slots and the skill that is active for them.
package extractor

import (
	"context"
	"fmt"
	"sync"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/understand/extract"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type extractor struct {
	host    *hosting.Host
	readers map[string]*extract.Extractor
	// sampling keeps a burst of tickets from displacing the sample of the one that started the planner's work.
	sampling sync.Mutex
}

// Run is the extractor service.
func Run(ctx context.Context, h *hosting.Host) error {
	e := &extractor{host: h, readers: map[string]*extract.Extractor{}}
	for name, t := range h.Config.Tenants {
		reader, err := compiler.NewExtractor(h.Config, t)
		if err != nil {
			return fmt.Errorf("preparing to read %s's tickets: %w", name, err)
		}
		e.readers[name] = reader
	}
	tickets, err := stage.Stage[*pb.Accepted]{Queue: bus.Extract, Handle: e.extract, AnyConfig: true}.Sources(ctx, h.Instance)
	if err != nil {
		return err
	}
	unskilled, err := stage.Stage[*pb.Unskilled]{Queue: bus.Learn, Handle: e.awaitSkill, GiveUp: withoutPlanner}.Sources(ctx, h.Instance)
	if err != nil {
		return err
	}
	if err := bus.Answer(ctx, h.Client, bus.DryTickets, e.dryRun); err != nil {
		return err
	}
	stage.Run(ctx, h.Instance, append(tickets, unskilled...)...)
	return nil
}

// extract reads a ticket. It returns a Request for risk, an Unskilled that waits for the planner, or a Result that ends the ticket.
func (e *extractor) extract(ctx context.Context, d *stage.Delivery[*pb.Accepted]) (bus.Message, error) {
	h := d.Header
	tenant := e.host.Config.Tenants[h.Tenant]
	h.ConfigDigest = tenant.Digest
	h.Mode = pb.Mode_MODE_SHADOW
	if tenant.Live {
		h.Mode = pb.Mode_MODE_LIVE
	}
	finding, err := e.readers[tenant.Name].Read(ctx, d.Message())
	if err != nil {
		return nil, err
	}
	h.Intent, h.Language = finding.Intent, finding.Language
	if finding.Verdict.Injection {
		return e.quarantine(ctx, d, finding.Verdict)
	}
	d.Note(understood(finding, tenant.Digest))
	if ending := finding.Ending; ending != nil {
		return &pb.Result{Header: h, Outcome: ending.Ending(), State: finding.State}, nil //nolint:nilerr // an ending is an answer
	}

	request := &pb.Request{Header: h, State: finding.State}
	if err := e.pickSkill(ctx, tenant, request); err != nil {
		return nil, err
	}
	wanted, err := e.wantsPlanner(ctx, tenant, request)
	if err != nil {
		return nil, err
	}
	if wanted {
		return &pb.Unskilled{Header: h, State: finding.State}, nil
	}
	return request, nil
}

func understood(f extract.Finding, configDigest string) event.Event {
	return event.Event{
		Kind: event.Understood,
		Facts: event.Facts{
			"best_intent": f.Guess.Intent, "confidence": fmt.Sprintf("%.2f", f.Guess.Confidence),
			"doubt": f.State.Doubt, "locale": f.State.Locale, "config": configDigest,
		},
		Personal: event.Personal{"found": &pb.State{UntrustedSlots: f.State.UntrustedSlots, Mentions: f.State.Mentions}},
	}
}
