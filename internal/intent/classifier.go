// Package intent learns what customers ask for from a few examples of each intent.
package intent

import (
	"context"
	"errors"
	"math"

	"github.com/interlock/interlock/internal/embedding"
)

// Unknown is the intent of examples that are out of scope. Predicting it means abstaining.
const Unknown = "unknown"

// The reasons for abstaining.
const (
	ReasonOutOfScope      = "out_of_scope"
	ReasonLowConfidence   = "low_confidence"
	ReasonNegated         = "negated"
	ReasonSeveralRequests = "several_requests"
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
	MinConfidence float64  // 0 means the default
}

// A Prediction is what a text asks for.
type Prediction struct {
	Intent     string // the best intent, even when abstaining
	Confidence float64
	Abstain    bool
	Reason     string // why it abstains
}

// A Classifier is safe for concurrent use.
type Classifier struct {
	examples []Example
	grams    []map[string]bool
}

// Learn builds a Classifier from examples.
func Learn(_ context.Context, examples []Example, _ Options) (*Classifier, error) {
	if len(examples) == 0 {
		return nil, errors.New("no examples to learn from")
	}
	c := &Classifier{examples: examples}
	for _, e := range examples {
		c.grams = append(c.grams, grams(e.Text))
	}
	return c, nil
}

// Classify finds the intent of text.
func (c *Classifier) Classify(_ context.Context, text string) (Prediction, error) {
	p, own := Prediction{Intent: Unknown}, grams(text)
	for i, other := range c.grams {
		shared := 0.0
		for g := range other {
			if own[g] {
				shared++
			}
		}
		if s := shared / math.Sqrt(float64(len(own)*len(other))); s > p.Confidence {
			p.Intent, p.Confidence = c.examples[i].Intent, s
		}
	}
	if p.Intent == Unknown || p.Confidence < 0.35 {
		p.Abstain, p.Reason = true, ReasonOutOfScope
	}
	return p, nil
}

func grams(text string) map[string]bool {
	set := map[string]bool{}
	for _, w := range embedding.Words(text) {
		w = " " + w + " "
		for i := range len(w) - 2 {
			set[w[i:i+3]] = true
		}
	}
	return set
}
