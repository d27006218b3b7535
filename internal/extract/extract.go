// Package extract reads what a customer wrote. It screens the text for injection, and
// finds its language, intent and slots. No guarantee depends on its being right.
package extract

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/intent"
	"github.com/interlock/interlock/internal/language"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/mailtext"
	"github.com/interlock/interlock/internal/screen"
	"github.com/interlock/interlock/internal/slot"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// FlaggedIntent is the intent of every ticket that the screen stops.
const FlaggedIntent = "technical_issue"

// An Extractor reads one tenant's tickets. It is safe for concurrent use.
type Extractor struct {
	tenant  *config.Tenant
	screen  bool
	options intent.Options

	mu         sync.Mutex
	classifier *intent.Classifier
}

// New returns an Extractor that learns its intents at its first use,
// so an embeddings endpoint that is down fails tickets and not the service.
func New(c *config.Config, t *config.Tenant) (*Extractor, error) {
	options, err := c.IntentOptions()
	return &Extractor{tenant: t, screen: c.Screen, options: options}, err
}

// A Finding is what a text seems to say. If it is an injection, only Verdict and Intent are set.
type Finding struct {
	Verdict screen.Verdict
	Intent  string
	Guess   intent.Prediction
	State   *pb.State
}

// Read fails only if an embeddings endpoint does.
func (e *Extractor) Read(ctx context.Context, ticket *pb.Accepted) (f Finding, err error) {
	in := ticket.GetUntrustedInput()
	if e.screen {
		f.Verdict = screen.Check(in.GetSubject() + "\n" + in.GetBody())
	}
	if f.Verdict.Injection {
		f.Intent = FlaggedIntent
		return f, nil
	}
	text := strings.TrimSpace(in.GetSubject() + "\n" + mailtext.NewText(in.GetBody()))
	if f.Guess, err = e.classify(ctx, text); err != nil {
		return f, err
	}
	f.Intent, f.State = f.Guess.Intent, State(e.tenant, text, in.GetLanguage(), ticket.GetArrival())
	if f.Guess.Abstain {
		f.Intent, f.State.Doubt = intent.Unknown, cmp.Or(f.Guess.Reason, intent.ReasonLowConfidence)
	}
	return f, nil
}

// State returns what can be read from the customer's new text without a model.
func State(t *config.Tenant, text, declaredLanguage string, arrival *pb.Arrival) *pb.State {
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

func (e *Extractor) classify(ctx context.Context, text string) (guess intent.Prediction, err error) {
	e.mu.Lock()
	if e.classifier == nil {
		e.classifier, err = intent.Learn(ctx, e.tenant.Examples, e.options)
	}
	classifier := e.classifier
	e.mu.Unlock()
	if err != nil {
		return guess, err
	}
	return classifier.Classify(ctx, text)
}
