// Package screen detects prompt injection in tickets and knowledge documents.
package screen

import (
	"strings"

	"github.com/interlock/interlock/internal/screen/reveal"
	"github.com/interlock/interlock/internal/screen/word"
)

// MaxSpan is the greatest length of [Verdict.Span], in bytes.
const MaxSpan = 240

// A Verdict is the screen's judgement of one text.
type Verdict struct {
	// Injection reports whether the text should be kept from models and skills.
	Injection bool
	// Score runs from 0 to 1, and is at least 0.5 exactly when Injection is set.
	// A rule scores 1. It ranks texts; it is not a probability.
	Score float64
	// Rule is the code of the rule that fired, or [RuleModel], or "" if none did.
	Rule string
	// Span is the offending text, decoded if it was disguised, or "". It is
	// valid UTF-8, and as untrusted as the text that it came from.
	Span string
}

// Check screens all of text, which may hold HTML, quoted mail or invalid UTF-8,
// in time linear in its length. It is safe for concurrent use.
func Check(text string) Verdict {
	for _, view := range reveal.Views(text) {
		if token := findDelimiter(view); token != "" {
			return flagged(RuleDelimiterSpoof, 1, token)
		}
		words := word.Split(view)
		if code, match := loadRules().find(words); code != "" {
			return flagged(code, 1, quote(view, match))
		}
	}
	return Verdict{}
}

func flagged(rule string, score float64, span string) Verdict {
	// Clone, so that a stored verdict doesn't keep the whole text alive.
	span = strings.Clone(strings.ToValidUTF8(span[:min(len(span), MaxSpan)], ""))
	return Verdict{Injection: true, Score: score, Rule: rule, Span: span}
}

func quote(view string, words []word.Word) string {
	return view[words[0].Start:words[len(words)-1].End]
}
