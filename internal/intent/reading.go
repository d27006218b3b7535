package intent

import (
	"context"
	"slices"
)

const (
	// contextShare is how much the rest of a ticket counts beside its clearest clause.
	contextShare = 0.5
	// A clause is a request of its own when its intent leads the ticket's by this much.
	separateLead = 0.55
	// When it is a question, by this much.
	askedLead = 0.4
	// After "also", by this much.
	addedLead = 0.25
	// A ticket that scores this much as a whole is one story, like some example.
	oneStory = 0.7
	// A refusal that scores this much names something that the tenant does.
	refusedScore = 0.45
)

// A reading is the evidence on a ticket and on each of its pieces.
type reading struct {
	whole   evidence // of all but the courtesies
	polite  *evidence
	parts   []part
	refused []refusedPart
}

type part struct {
	evidence
	clause
}

type refusedPart struct {
	evidence
	point
}

// read scores every piece of a ticket with one call to the embedder.
func (c *Classifier) read(ctx context.Context, t ticket) (reading, error) {
	parts := t.parts()
	body := join(parts...)
	texts := []string{t.text}
	// "It came today, thanks" needs its thanks; "Send another, thanks" doesn't.
	courteous := len(parts) > 0 && slices.ContainsFunc(t.clauses, clause.courtesy)
	polite := courteous && !body.demands()
	if courteous {
		texts[0] = body.text
	}
	if polite {
		texts = append(texts, t.text)
	}
	if len(parts) == 1 {
		parts = nil
	}
	for _, p := range parts {
		texts = append(texts, p.text)
	}
	points, err := c.space.points(ctx, append(texts, t.refused...))
	if err != nil {
		return reading{}, err
	}

	next := func() evidence {
		p := points[0]
		points = points[1:]
		return c.model.judge(p)
	}
	r := reading{whole: next()}
	if polite {
		r.polite = new(next())
	}
	for _, p := range parts {
		r.parts = append(r.parts, part{next(), p})
	}
	for _, p := range points {
		r.refused = append(r.refused, refusedPart{c.model.judge(p), p})
	}
	return r, nil
}

// request returns the clearest evidence of what the ticket asks for.
func (r reading) request() evidence {
	best := r.whole
	if r.polite != nil && r.polite.top() > best.top() && r.whole.scores[r.polite.best()] > r.whole.top()/2 {
		best = *r.polite
	}
	for _, p := range r.parts {
		if e := p.mix(r.whole, contextShare); e.top() > best.top() {
			best = e
		}
	}
	return best
}

// several reports whether some clause clearly asks for another intent than label.
func (r reading) several(label int) bool {
	added := slices.IndexFunc(r.parts, part.adds)
	return slices.ContainsFunc(r.parts, func(p part) bool {
		lead := p.top() - p.scores[label]
		switch {
		case added > 0:
			return lead > addedLead
		case p.asks():
			return lead > askedLead
		default:
			return lead > separateLead && r.whole.scores[label] < oneStory
		}
	})
}

// learnRefusals notes what each intent's examples refuse. "I don't want this
// order" is a way to ask for a cancellation, if an example says so.
func (c *Classifier) learnRefusals(ctx context.Context, texts []string, labels []int) error {
	c.refusals = make([][]point, len(c.intents))
	var refused []string
	var owners []int
	for i, text := range texts {
		for _, what := range parse(text).refused {
			refused, owners = append(refused, what), append(owners, labels[i])
		}
	}
	if len(refused) == 0 {
		return nil
	}
	points, err := c.space.points(ctx, refused)
	for i, p := range points {
		c.refusals[owners[i]] = append(c.refusals[owners[i]], p)
	}
	return err
}

// negated reports whether the ticket refuses something that matters, in a way
// that the examples of its intent don't.
func (c *Classifier) negated(r reading, label int) bool {
	return slices.ContainsFunc(r.refused, func(p refusedPart) bool {
		if p.top() < refusedScore && (p.best() != label || p.inScope() < 0.5) {
			return false
		}
		return !slices.ContainsFunc(c.refusals[label], func(usual point) bool {
			return 1-(1-usual.similarity(p.point))/c.model.spread >= p.closeness
		})
	})
}
