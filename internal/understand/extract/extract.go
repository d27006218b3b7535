// Package extract reads what a customer wrote. It screens the text for injection, and
// finds its language, its intent (what it asks for) and its slots (the values in it, such as an order number).
// Then package dialogue relates the text to the requester's earlier messages. No guarantee depends on the result being right.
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
	// Examples are what the intent model learns from, and Model holds its settings.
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
	classifier *intent.Classifier // nil until the intents have been learned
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

// Read returns what a ticket seems to say. It fails only if an embeddings endpoint does.
func (e *Extractor) Read(ctx context.Context, ticket *pb.Accepted) (Finding, error) {
	input := ticket.GetUntrustedInput()
	var finding Finding
	if e.options.Screen && !ticket.GetReleased() {
		finding.Verdict = screen.Check(input.GetSubject() + "\n" + mailtext.BodyOf(input).Joined())
	}
	if finding.Verdict.Injection {
		finding.Intent = FlaggedIntent
		return finding, nil
	}

	text := newText(ticket)
	guess, err := e.classify(ctx, text)
	if err != nil {
		return finding, err
	}
	finding.Guess = guess

	alone := e.requestAlone(ticket, text, guess)
	request, reason := e.message(ticket, alone).Follow(ticket.Thread, alone)
	finding.Intent = request.Header.Intent
	finding.Language = request.Header.Language
	finding.State = request.State
	finding.Ending = e.ending(alone, reason)
	return finding, nil
}

// newText returns what the customer wrote in this ticket, without quoted mail.
func newText(ticket *pb.Accepted) string {
	input := ticket.GetUntrustedInput()
	subject := input.GetSubject()
	if ticket.GetArrival().GetPosition() > 1 && ticket.Thread != nil {
		subject = "" // a later subject repeats the first message's, and would ask for the same thing again
	}
	return strings.TrimSpace(subject + "\n" + mailtext.NewText(mailtext.BodyOf(input)))
}

// requestAlone returns what a ticket would ask for if no message had come before it.
func (e *Extractor) requestAlone(ticket *pb.Accepted, text string, guess intent.Prediction) *pb.Request {
	earlierLanguage := ticket.GetThread().GetLatest().GetHeader().GetLanguage()
	header := &pb.Header{
		Intent:   guess.Intent,
		Language: cmp.Or(ticket.GetUntrustedInput().GetLanguage(), language.Detect(text), earlierLanguage),
	}
	state := e.State(text, header.Language, ticket.GetArrival())
	if guess.Abstain {
		header.Intent = intent.Unknown
		state.Doubt = cmp.Or(guess.Reason, intent.ReasonLowConfidence)
	}
	return &pb.Request{Header: header, State: state}
}

// message returns the ticket as package dialogue reads it. It is empty if there is no earlier request for it to follow.
func (e *Extractor) message(ticket *pb.Accepted, alone *pb.Request) dialogue.Message {
	latest := ticket.GetThread().GetLatest()
	if latest == nil && len(ticket.GetThread().GetWaiting()) == 0 {
		return dialogue.Message{}
	}
	message := dialogue.Read(ticket)
	message.Slots = e.findSlots(message.Text, latest.GetState()) // with the latest request's locale and date
	message.StockReply = onlyReplies(e.options.Rules.Active[alone.Header.Intent])
	return message
}

// ending returns how a ticket ends, given the reason that dialogue found. With no reason, the ticket goes on and the result is nil.
//
// A ticket that ends here never reaches the risk service, so the policy's hand-over rules are applied here.
func (e *Extractor) ending(alone *pb.Request, reason outcome.Reason) *outcome.Stop {
	if reason == "" {
		return nil
	}
	handOver, ok := outcome.AsStop(e.options.Rules.Policy.HandOver(alone.Header, alone.State))
	if ok && reason != outcome.WithPerson {
		return handOver
	}
	return &outcome.Stop{Reason: reason}
}

func onlyReplies(s *skill.Skill) bool {
	return s != nil && !slices.ContainsFunc(s.Tools, func(t *tool.Tool) bool { return t != tool.SendReply })
}

// State returns what can be read from the customer's new text without a model.
// If languageCode is empty, the language is detected.
func (e *Extractor) State(text, languageCode string, arrival *pb.Arrival) *pb.State {
	state := &pb.State{
		Arrival:        arrival,
		UntrustedInput: dialogue.Excerpt(text),
		Mentions:       e.options.Rules.Policy.Mentions(text),
		WantsPerson:    dialogue.WantsPerson(text),
	}
	if languageCode == "" {
		languageCode = language.Detect(text)
	}
	if locale, ok := e.options.Rules.LocaleFor(languageCode); ok {
		state.Locale = locale.String()
	}
	state.UntrustedSlots = e.findSlots(text, state)
	return state
}

// findSlots returns the slot values in text. It reads dates and amounts by the locale and the time of the given state.
func (e *Extractor) findSlots(text string, state *pb.State) map[string]*pb.SlotValues {
	found := map[string]*pb.SlotValues{}
	writtenAt := state.GetArrival().GetCreatedAt().AsTime()
	for name, finder := range e.finders {
		values := finder.Find(text, slot.Context{Locale: state.GetLocale(), Now: writtenAt.In(e.options.Rules.Zone)})
		if len(values) > 0 {
			found[name] = &pb.SlotValues{Values: values}
		}
	}
	return found
}

func (e *Extractor) classify(ctx context.Context, text string) (intent.Prediction, error) {
	classifier, err := e.learnedClassifier(ctx)
	if err != nil {
		return intent.Prediction{}, err
	}
	return classifier.Classify(ctx, text)
}

// learnedClassifier learns the intents at its first call. If that fails, the next call tries again.
func (e *Extractor) learnedClassifier(ctx context.Context) (*intent.Classifier, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.classifier != nil {
		return e.classifier, nil
	}
	classifier, err := intent.Learn(ctx, e.options.Examples, e.options.Model)
	if err != nil {
		return nil, err
	}
	e.classifier = classifier
	return classifier, nil
}
