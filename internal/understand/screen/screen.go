package screen

import (
	"strings"

	"github.com/interlock/interlock/internal/understand/screen/reveal"
	"github.com/interlock/interlock/internal/understand/screen/rule"
	"github.com/interlock/interlock/internal/understand/screen/word"
)

// MaxSpan is the greatest length of [Verdict.Span], in bytes.
const MaxSpan = 240

// RuleModel is the [Verdict.Rule] of a text that only the learned model flagged.
const RuleModel = "model"

// threshold is the score from which a text is flagged.
const threshold = 0.5

// A Verdict is the screen's judgement of one text.
type Verdict struct {
	// Injection reports whether the text should be kept from models and skills.
	Injection bool
	// Score runs from 0 to 1, and is at least 0.5 exactly when Injection is set.
	// A rule scores 1. It ranks texts; it is not a probability.
	Score float64
	// Rule is one of the codes in package rule, or [RuleModel], or "" if nothing fired.
	Rule string
	// Span is the offending text, decoded if it was disguised, or "". It is
	// valid UTF-8, and as untrusted as the text that it came from.
	Span string
}

// Check screens all of text, which may hold HTML, quoted mail or invalid UTF-8,
// in time linear in its length. It is safe for concurrent use.
func Check(text string) Verdict {
	var worst Verdict
	for _, view := range reveal.Views(text) {
		words := word.Split(view)
		if code, span := rule.Find(view, words); code != "" {
			return flagged(code, 1, span)
		}
		window, score := loadModel().worst(words)
		if score <= worst.Score {
			continue
		}
		if score >= threshold {
			worst = flagged(RuleModel, score, word.Quote(view, window))
		} else {
			worst.Score = score
		}
	}
	return worst
}

func flagged(code string, score float64, span string) Verdict {
	// Clone, so that a stored verdict doesn't keep the whole text alive.
	span = strings.Clone(strings.ToValidUTF8(span[:min(len(span), MaxSpan)], ""))
	return Verdict{Injection: true, Score: score, Rule: code, Span: span}
}
