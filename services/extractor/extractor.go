// Package extractor turns each ticket's text into a request: an intent, slots and the skill that is active for them.
package extractor

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/stage"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/hosting"
	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/extract"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type extractor struct {
	host    *hosting.Host
	readers map[string]*extract.Extractor
	// sampling keeps a burst from pushing out the ticket that prompts the planner.
	sampling sync.Mutex
}

// Run is the extractor service.
func Run(ctx context.Context, h *hosting.Host) (err error) {
	e := &extractor{host: h, readers: map[string]*extract.Extractor{}}
	for name, t := range h.Config.Tenants {
		if e.readers[name], err = compiler.NewExtractor(h.Config, t); err != nil {
			return err
		}
	}
	tickets, ticketErr := stage.Stage[*pb.Accepted]{Queue: bus.Extract, Handle: e.extract, AnyConfig: true}.Sources(ctx, h.Instance)
	waiting, waitingErr := stage.Stage[*pb.Unskilled]{Queue: bus.Learn, Handle: e.awaitSkill, GiveUp: withoutPlanner}.Sources(ctx, h.Instance)
	if err = errors.Join(ticketErr, waitingErr, bus.Answer(ctx, h.Client, bus.DryTickets, e.try)); err == nil {
		stage.Run(ctx, h.Instance, append(tickets, waiting...)...)
	}
	return err
}

func (e *extractor) extract(ctx context.Context, d *stage.Delivery[*pb.Accepted]) (bus.Message, error) {
	t, h := e.host.Config.Tenants[d.Header.Tenant], d.Header
	if h.ConfigDigest, h.Mode = t.Digest, pb.Mode_MODE_SHADOW; t.Live {
		h.Mode = pb.Mode_MODE_LIVE
	}
	f, err := e.readers[t.Name].Read(ctx, d.Message())
	if err != nil {
		return nil, err
	}
	if h.Intent, h.Language = f.Intent, f.Language; f.Verdict.Injection {
		if err := e.warnApprovers(ctx, d.Message()); err != nil {
			return nil, err
		}
		d.Note(event.Event{
			Kind: event.Quarantined, Incident: true, Reason: outcome.Injection,
			Facts:    event.Facts{"rule": f.Verdict.Rule, "score": fmt.Sprintf("%.2f", f.Verdict.Score)},
			Personal: event.Personal{"span": f.Verdict.Span},
		})
		return &pb.Result{Header: h, Outcome: outcome.New(outcome.Quarantined, outcome.Injection), Quarantined: d.Sealed()}, nil
	}
	request := &pb.Request{Header: h, State: f.State}
	if f.Ending == nil {
		if err := e.pickSkill(ctx, t, request); err != nil {
			return nil, err
		}
	}
	d.Note(event.Event{
		Kind: event.Understood,
		Facts: event.Facts{
			"best_intent": f.Guess.Intent, "confidence": fmt.Sprintf("%.2f", f.Guess.Confidence),
			"doubt": f.State.Doubt, "locale": f.State.Locale, "config": t.Digest,
		},
		Personal: event.Personal{"found": &pb.State{UntrustedSlots: f.State.UntrustedSlots, Mentions: f.State.Mentions}},
	})
	if f.Ending != nil {
		return &pb.Result{Header: h, Outcome: f.Ending.Ending(), State: f.State}, nil //nolint:nilerr // an ending is an answer
	}
	if wanted, err := e.wantsPlanner(ctx, t, request); wanted || err != nil {
		return &pb.Unskilled{Header: h, State: f.State}, err
	}
	return request, nil
}
