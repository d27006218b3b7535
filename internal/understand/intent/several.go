package intent

import (
	"context"
	"slices"
)

// A part is a request of its own above these log-odds. The more its wording
// sets it apart, the less sure the model needs to be.
const (
	statedOdds = 1.5  // for a plain statement
	askedOdds  = 0.0  // for a question, or a demand that names its object
	addedOdds  = -0.5 // in a ticket that says "also" or the like
)

const (
	// A part that scores this much for the ticket's intent belongs to that intent.
	relatedScore = 0.15
	// A ticket that scores this much as a whole is much like some example, and so is one request.
	singleRequestScore = 0.8
	// maxSplitExamples is how many examples of each intent are split into parts, to learn the mentions.
	maxSplitExamples = 12
)

// A mention says that the examples of one intent tell of another in passing.
// "You charged me twice, I want my money back" is one request, not two.
type mention struct {
	by, of int // labels
}

func (c *Classifier) learnMentions(ctx context.Context, examples []ticket, labels []int) error {
	var parts []clause
	var partLabels []int
	splitExamples := make([]int, len(c.intents)) // by label
	for i, example := range examples {
		label := labels[i]
		if splitExamples[label] == maxSplitExamples || c.intents[label] == Unknown {
			continue
		}
		exampleParts := example.parts()
		for _, part := range exampleParts {
			parts = append(parts, part)
			partLabels = append(partLabels, label)
		}
		if len(exampleParts) > 0 {
			splitExamples[label]++
		}
	}
	points, err := c.space.points(ctx, parts)
	if err != nil {
		return err
	}
	c.mentions = map[mention]bool{}
	var buf scratch
	for i, p := range points {
		found := c.model.evaluate(p, &buf)
		mentioned := found.best()
		if mentioned != partLabels[i] && c.intents[mentioned] != Unknown && found.odds(c.leadWeight) > statedOdds {
			c.mentions[mention{by: partLabels[i], of: mentioned}] = true
		}
	}
	return nil
}

// explains reports whether, in this ticket, the intent labelled by accounts for a part with the intent labelled of.
func (c *Classifier) explains(scored scoredTicket, by, of int) bool {
	return c.mentions[mention{by: by, of: of}] && !scored.hasAddition && !scored.hasSeveralIDs
}

// hasOtherRequest reports whether some part asks for another intent than label.
func (c *Classifier) hasOtherRequest(scored scoredTicket, label int) bool {
	return slices.ContainsFunc(scored.parts, func(part scoredPart) bool {
		if part.best() == label || c.explains(scored, label, part.best()) {
			return false
		}
		odds := part.odds(c.leadWeight)
		unrelated := part.scores[label] < relatedScore
		switch {
		case scored.hasAddition:
			return odds > addedOdds || (unrelated && part.isAddition() && part.demands())
		case part.asks():
			return unrelated && odds > askedOdds
		case len(part.words) < minClauseWords: // a word or two is only the topic in a subject line
			return false
		default:
			return unrelated && odds > statedOdds && scored.whole.scores[label] < singleRequestScore
		}
	})
}
