package intent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/ticket/outcome"
	"github.com/interlock/interlock/internal/understand/embedding"
)

// Unknown is the intent of examples that are out of scope. Predicting it means abstaining.
const Unknown = outcome.NoIntent

// DefaultMinConfidence is the confidence below which a Classifier abstains.
const DefaultMinConfidence = 0.8

// The reasons for abstaining.
const (
	ReasonOutOfScope      = "out_of_scope"     // like no example, or like those of Unknown
	ReasonLowConfidence   = "low_confidence"   // between intents
	ReasonNegated         = "negated"          // says what not to do
	ReasonSeveralRequests = "several_requests" // asks for more than one thing
)

// An Example is a text and the intent that it expresses.
type Example struct{ Text, Intent string }

// An Embedder turns texts into unit vectors of one length.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Options adjust a Classifier.
type Options struct {
	Embedder      Embedder // nil means the embedded table
	MinConfidence float64  // 0 means DefaultMinConfidence
}

// A Prediction is what a text asks for.
type Prediction struct {
	Intent     string  // the best intent, even when abstaining
	Confidence float64 // the estimated chance that Intent is right
	Abstain    bool
	Reason     string // why it abstains
}

// A Classifier finds the intent of a text. It is safe for concurrent use.
type Classifier struct {
	intents       []string // sorted; a label is an index into it
	space         *space
	model         *model
	leadWeight    float64
	negations     []usualNegations // by label
	mentions      map[mention]bool
	minConfidence float64
}

// Learn builds a Classifier from examples.
func Learn(ctx context.Context, examples []Example, opts Options) (*Classifier, error) {
	if err := validate(examples, opts); err != nil {
		return nil, err
	}
	if opts.Embedder == nil {
		opts.Embedder = embedding.Static()
	}
	intents, texts, labels := labelExamples(examples)
	wholeTexts := clausesOf(texts...)
	space := newSpace(opts.Embedder, wholeTexts)
	points, err := space.learn(ctx, wholeTexts)
	if err != nil {
		return nil, err
	}
	model, trials, err := fit(ctx, points, labels, len(intents))
	if err != nil {
		return nil, err
	}
	classifier := &Classifier{
		intents:       intents,
		space:         space,
		model:         model,
		leadWeight:    calibrate(trials),
		minConfidence: cmp.Or(opts.MinConfidence, DefaultMinConfidence),
	}

	tickets := make([]ticket, len(texts))
	for i, text := range texts {
		tickets[i] = parse(text)
	}
	if err := classifier.learnNegations(ctx, tickets, labels); err != nil {
		return nil, err
	}
	if err := classifier.learnMentions(ctx, tickets, labels); err != nil {
		return nil, err
	}
	return classifier, nil
}

func validate(examples []Example, opts Options) error {
	if len(examples) == 0 {
		return errors.New("no examples to learn from")
	}
	inRange := opts.MinConfidence >= 0 && opts.MinConfidence <= 1 // false for NaN too
	if !inRange {
		return fmt.Errorf("the minimum confidence is %v, but must be between 0 and 1", opts.MinConfidence)
	}
	for i, e := range examples {
		if strings.TrimSpace(e.Intent) == "" {
			return fmt.Errorf("example %d has no intent", i+1)
		}
		if strings.TrimSpace(e.Text) == "" {
			return fmt.Errorf("example %d, of intent %q, has no text", i+1, e.Intent)
		}
	}
	return nil
}

// labelExamples returns the intents, and each example's text and label. It sorts the examples, so that their order
// can't matter. It drops repeats, because a trial would find the left-out example's copy and seem too sure.
func labelExamples(examples []Example) (intents, texts []string, labels []int) {
	sorted := slices.SortedFunc(slices.Values(examples), func(a, b Example) int {
		return cmp.Or(cmp.Compare(a.Intent, b.Intent), cmp.Compare(a.Text, b.Text))
	})
	for _, e := range slices.Compact(sorted) {
		if len(intents) == 0 || intents[len(intents)-1] != e.Intent {
			intents = append(intents, e.Intent)
		}
		texts = append(texts, shorten(e.Text))
		labels = append(labels, len(intents)-1)
	}
	return intents, texts, labels
}

// Classify finds the intent of a ticket's text.
func (c *Classifier) Classify(ctx context.Context, text string) (Prediction, error) {
	parsed := parse(text)
	if len(parsed.sentences) == 0 && !parsed.hasCourtesies {
		return Prediction{Intent: Unknown, Abstain: true, Reason: ReasonOutOfScope}, nil
	}
	scored, err := c.score(ctx, parsed)
	if err != nil {
		return Prediction{}, err
	}

	request, odds := c.clearestRequest(scored)
	label := request.best()
	prediction := Prediction{Intent: c.intents[label], Confidence: probability(odds)}
	switch {
	case prediction.Intent == Unknown || request.closeness < minCloseness:
		prediction.Reason = ReasonOutOfScope
	case c.isNegated(scored, label):
		prediction.Reason = ReasonNegated
	case c.hasOtherRequest(scored, label):
		prediction.Reason = ReasonSeveralRequests
	case prediction.Confidence < c.minConfidence:
		prediction.Reason = ReasonLowConfidence
	}
	prediction.Abstain = prediction.Reason != ""
	return prediction, nil
}
