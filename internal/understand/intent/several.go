package intent

import (
	"context"
	"slices"
)

const (
	// A clause is a request of its own at these log-odds. The more its wording
	// sets it apart, the less sure that needs to be.
	statedOdds = 1.5
	askedOdds  = 0.0
	addedOdds  = -0.5
	// A clause that scores this much for the ticket's intent belongs to it.
	relatedScore = 0.15
	// A ticket that scores this much as a whole is much like some example.
	oneStory = 0.8
	// maxStories is how many examples of each intent are taken apart.
	maxStories = 12
)

// A mention is an intent whose examples tell of another in passing.
// "You charged me twice, I want my money back" is one request, not two.
type mention struct{ by, of int }

func (c *Classifier) learnMentions(ctx context.Context, examples []ticket, labels []int) error {
	var texts []clause
	var owners []int
	stories := make([]int, len(c.intents))
	for i, t := range examples {
		if stories[labels[i]] == maxStories || c.intents[labels[i]] == Unknown {
			continue
		}
		parts := t.parts()
		for _, p := range parts {
			texts, owners = append(texts, p), append(owners, labels[i])
		}
		stories[labels[i]] += min(len(parts), 1)
	}
	points, err := c.space.points(ctx, texts)
	c.mentions = map[mention]bool{}
	var buf scratch
	for i, p := range points {
		e := c.model.judge(p, &buf)
		if of := e.best(); of != owners[i] && c.intents[of] != Unknown && e.odds(c.leadWeight) > statedOdds {
			c.mentions[mention{by: owners[i], of: of}] = true
		}
	}
	return err
}

// explains reports whether, in this ticket, one intent accounts for a clause of another.
func (c *Classifier) explains(r reading, by, of int) bool {
	return c.mentions[mention{by, of}] && !r.added && !r.severalNumbers
}

// several reports whether some clause asks for another intent than label.
func (c *Classifier) several(r reading, label int) bool {
	return slices.ContainsFunc(r.parts, func(p part) bool {
		odds, unrelated := p.odds(c.leadWeight), p.scores[label] < relatedScore
		switch {
		case p.best() == label || c.explains(r, label, p.best()):
			return false
		case r.added:
			return odds > addedOdds || unrelated && p.adds() && p.demands()
		case p.asks():
			return unrelated && odds > askedOdds
		default: // a word or two is a subject line's topic
			return unrelated && len(p.words) >= minClauseWords && odds > statedOdds && r.whole.scores[label] < oneStory
		}
	})
}
