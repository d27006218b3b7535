// Package extractor reads what the customer wrote. It screens the text for injection, and
// finds its language, intent and slots. No guarantee depends on its being right.
package extractor

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/event"
	"github.com/interlock/interlock/internal/intent"
	"github.com/interlock/interlock/internal/language"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/mailtext"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/screen"
	"github.com/interlock/interlock/internal/service"
	"github.com/interlock/interlock/internal/slot"
	"github.com/interlock/interlock/internal/stage"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// flaggedIntent is the intent of every ticket that the screen stops.
const flaggedIntent = "technical_issue"

type extractor struct {
	screen bool
	models map[string]*model
}

// Run is the extractor service.
func Run(ctx context.Context, h *service.Host) error {
	options, err := h.Config.IntentOptions()
	if err != nil {
		return err
	}
	e := extractor{screen: h.Config.Screen, models: map[string]*model{}}
	for name, t := range h.Config.Tenants {
		e.models[name] = &model{examples: t.Examples, options: options}
	}
	return stage.Stage[*pb.Accepted]{Queue: bus.Extract, Handle: e.extract, AnyConfig: true}.Run(ctx, h)
}

func (e extractor) extract(ctx context.Context, d *stage.Delivery[*pb.Accepted]) (bus.Message, error) {
	t, h, in := d.Tenant, d.Header, d.Message().GetUntrustedInput()
	if h.ConfigDigest, h.Mode = t.Digest, pb.Mode_MODE_SHADOW; t.Live {
		h.Mode = pb.Mode_MODE_LIVE
	}

	var verdict screen.Verdict
	if e.screen {
		verdict = screen.Check(in.GetSubject() + "\n" + in.GetBody())
	}
	if verdict.Injection {
		h.Intent = flaggedIntent
		d.Note(event.Event{
			Kind: event.Quarantined, Incident: true, Reason: outcome.Injection,
			Facts:    event.Facts{"rule": verdict.Rule, "score": fmt.Sprintf("%.2f", verdict.Score)},
			Personal: event.Personal{"span": verdict.Span},
		})
		return d.End(outcome.New(outcome.Quarantined, outcome.Injection)), nil
	}

	text := strings.TrimSpace(in.GetSubject() + "\n" + mailtext.NewText(in.GetBody()))
	guess, err := e.models[t.Name].classify(ctx, text)
	if err != nil {
		return nil, err
	}
	state := find(t, text, in.GetLanguage(), d.Message().GetArrival())
	if h.Intent = guess.Intent; guess.Abstain {
		h.Intent, state.Doubt = intent.Unknown, cmp.Or(guess.Reason, intent.ReasonLowConfidence)
	} else if s := t.Active[h.Intent]; s != nil {
		h.Skill, h.SkillVersion = s.Name, s.Version
	}
	d.Note(event.Event{
		Kind: event.Understood,
		Facts: event.Facts{
			"best_intent": guess.Intent, "confidence": fmt.Sprintf("%.2f", guess.Confidence),
			"doubt": state.Doubt, "locale": state.Locale, "config": t.Digest,
		},
		Personal: event.Personal{"found": &pb.State{UntrustedSlots: state.UntrustedSlots, Mentions: state.Mentions}},
	})
	return &pb.Request{Header: h, State: state}, nil
}

// find returns what can be read from the customer's new text without a model.
func find(t *config.Tenant, text, declaredLanguage string, arrival *pb.Arrival) *pb.State {
	state := &pb.State{
		Arrival:        arrival,
		UntrustedInput: strings.ToValidUTF8(text[:min(len(text), limit.ExcerptBytes)], ""),
		UntrustedSlots: map[string]*pb.SlotValues{},
		Mentions:       t.Policy.Mentions(text),
	}
	if l, ok := t.LocaleFor(cmp.Or(declaredLanguage, language.Detect(text))); ok {
		state.Locale = l.String()
	}
	for name, finder := range t.Slots {
		values := finder.Find(text, slot.Context{Locale: state.Locale, Now: arrival.GetCreatedAt().AsTime().In(t.Zone)})
		if len(values) > 0 {
			state.UntrustedSlots[name] = &pb.SlotValues{Values: values}
		}
	}
	return state
}

// A model learns at its first use, so an embeddings endpoint that is down fails tickets and not the service.
type model struct {
	examples []intent.Example
	options  intent.Options

	mu         sync.Mutex
	classifier *intent.Classifier
}

func (m *model) classify(ctx context.Context, text string) (guess intent.Prediction, err error) {
	m.mu.Lock()
	if m.classifier == nil {
		m.classifier, err = intent.Learn(ctx, m.examples, m.options)
	}
	classifier := m.classifier
	m.mu.Unlock()
	if err != nil {
		return guess, err
	}
	return classifier.Classify(ctx, text)
}
