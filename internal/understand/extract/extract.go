// Package extract reads what a customer wrote. It screens the text for injection, and
// finds its language, intent and slots. No guarantee depends on its being right.
package extract

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/rules/rulebook"
	"github.com/interlock/interlock/internal/rules/skill"
	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/rules/value"
	"github.com/interlock/interlock/internal/ticket/mailtext"
	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/dialogue"
	"github.com/interlock/interlock/internal/understand/intent"
	"github.com/interlock/interlock/internal/understand/language"
	"github.com/interlock/interlock/internal/understand/screen"
	"github.com/interlock/interlock/internal/understand/slot"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// FlaggedIntent is the intent of every ticket that the screen stops.
const FlaggedIntent = "technical_issue"

// Options says how one tenant's tickets are read.
type Options struct {
	Rules *rulebook.Rulebook
	Slots map[string]value.SlotSpec
	// Examples teach the intent model, which Model chooses.
	Examples []intent.Example
	Model    intent.Options
	// Screen switches the injection screen on.
	Screen bool
}

// An Extractor reads one tenant's tickets. It is safe for concurrent use.
type Extractor struct {
	options Options
	finders map[string]*slot.Finder

	mu         sync.Mutex
	classifier *intent.Classifier
}

// New returns an Extractor that learns its intents at its first use,
// so an embeddings endpoint that is down fails tickets and not the service.
func New(options Options) (*Extractor, error) {
	finders, err := slot.CompileAll(options.Slots)
	if err != nil {
		return nil, err
	}
	return &Extractor{options: options, finders: finders}, nil
}

// A Finding is what a text seems to say. If it is an injection, only Verdict and Intent are set.
type Finding struct {
	Verdict          screen.Verdict
	Intent, Language string
	Guess            intent.Prediction
	State            *pb.State
	// Ending is set if the ticket needs no skill.
	Ending *outcome.Stop
}

// Read fails only if an embeddings endpoint does.
func (e *Extractor) Read(ctx context.Context, ticket *pb.Accepted) (f Finding, err error) {
	in, latest := ticket.GetUntrustedInput(), ticket.GetThread().GetLatest()
	if e.options.Screen && !ticket.GetReleased() {
		f.Verdict = screen.Check(in.GetSubject() + "\n" + mailtext.BodyOf(in).Joined())
	}
	if f.Verdict.Injection {
		f.Intent = FlaggedIntent
		return f, nil
	}
	subject := in.GetSubject()
	if ticket.GetArrival().GetPosition() > 1 && ticket.Thread != nil {
		subject = "" // it only repeats the first message's, and would ask for the same again
	}
	text := strings.TrimSpace(subject + "\n" + mailtext.NewText(mailtext.BodyOf(in)))
	if f.Guess, err = e.classify(ctx, text); err != nil {
		return f, err
	}
	h := &pb.Header{Intent: f.Guess.Intent, Language: cmp.Or(in.GetLanguage(), language.Detect(text), latest.GetHeader().GetLanguage())}
	state := e.State(text, h.Language, ticket.GetArrival())
	if f.Guess.Abstain {
		h.Intent, state.Doubt = intent.Unknown, cmp.Or(f.Guess.Reason, intent.ReasonLowConfidence)
	}
	var message dialogue.Message
	if latest != nil || len(ticket.GetThread().GetWaiting()) > 0 {
		message = dialogue.Read(ticket)
		message.Slots = e.slots(message.Text, latest.GetState()) // with that request's locale and date
		message.StockReply = onlyReplies(e.options.Rules.Active[h.Intent])
	}
	request, ends := message.Follow(ticket.Thread, &pb.Request{Header: h, State: state})
	f.Intent, f.Language, f.State = request.Header.Intent, request.Header.Language, request.State
	if ends != "" {
		f.Ending = &outcome.Stop{Reason: ends}
	}
	if stop, ok := outcome.AsStop(e.options.Rules.Policy.HandOver(h, state)); ok && ends != "" && ends != outcome.WithPerson {
		f.Ending = stop
	}
	return f, nil
}

func onlyReplies(s *skill.Skill) bool {
	return s != nil && !slices.ContainsFunc(s.Tools, func(t *tool.Tool) bool { return t != tool.SendReply })
}

// State returns what can be read from the customer's new text without a model.
func (e *Extractor) State(text, declaredLanguage string, arrival *pb.Arrival) *pb.State {
	state := &pb.State{Arrival: arrival, UntrustedInput: dialogue.Excerpt(text), Mentions: e.options.Rules.Policy.Mentions(text), WantsPerson: dialogue.WantsPerson(text)}
	if declaredLanguage == "" {
		declaredLanguage = language.Detect(text)
	}
	if l, ok := e.options.Rules.LocaleFor(declaredLanguage); ok {
		state.Locale = l.String()
	}
	state.UntrustedSlots = e.slots(text, state)
	return state
}

func (e *Extractor) slots(text string, state *pb.State) map[string]*pb.SlotValues {
	found := map[string]*pb.SlotValues{}
	for name, finder := range e.finders {
		values := finder.Find(text, slot.Context{Locale: state.GetLocale(), Now: state.GetArrival().GetCreatedAt().AsTime().In(e.options.Rules.Zone)})
		if len(values) > 0 {
			found[name] = &pb.SlotValues{Values: values}
		}
	}
	return found
}

func (e *Extractor) classify(ctx context.Context, text string) (guess intent.Prediction, err error) {
	e.mu.Lock()
	if e.classifier == nil {
		e.classifier, err = intent.Learn(ctx, e.options.Examples, e.options.Model)
	}
	classifier := e.classifier
	e.mu.Unlock()
	if err != nil {
		return guess, err
	}
	return classifier.Classify(ctx, text)
}
