package intent

import "context"

// Picking the best of several clauses flatters it, the more so as the whole
// ticket makes sense. It loses these log-odds times the whole's share.
const pickingPenalty = 3.0

// A reading is the evidence on a ticket and on each of its pieces.
type reading struct {
	ticket
	whole    evidence
	parts    []part
	refusals []refusedPart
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
	texts, parts := clausesOf(t.text), t.parts()
	if t.courteous && len(t.sentences) > 0 {
		texts = append(texts, t.body())
	}
	wholes := len(texts)
	texts = append(texts, parts...)
	points, err := c.space.points(ctx, append(texts, clausesOf(t.refused...)...))
	if err != nil {
		return reading{}, err
	}

	var buf scratch
	r := reading{ticket: t, parts: make([]part, 0, len(parts)), whole: c.model.judge(points[wholes-1], &buf)}
	// "It came today, thanks" needs its thanks; "Send another, thanks" doesn't.
	if wholes == 2 && !t.body().demands() {
		polite := c.model.judge(points[0], &buf)
		if r.whole.scores[polite.best()] > r.whole.top()/3 && (polite.best() != r.whole.best() || polite.top() > r.whole.top()) {
			r.whole = polite
		}
	}
	for i, p := range parts {
		r.parts = append(r.parts, part{c.model.judge(points[wholes+i], &buf), p})
	}
	for _, p := range points[len(texts):] {
		r.refusals = append(r.refusals, refusedPart{c.model.judge(p, &buf), p})
	}
	return r, nil
}

// request returns the clearest evidence of what the ticket asks for, and its log-odds.
func (c *Classifier) request(r reading) (best evidence, odds float64) {
	best, odds = r.whole, r.whole.odds(c.leadWeight)
	for _, p := range r.parts {
		e, share := p.within(r.whole)
		if o := e.odds(c.leadWeight) - pickingPenalty*share; o > odds {
			best, odds = e, o
		}
	}
	// The clearest clause may be only the background to another.
	for _, p := range r.parts {
		o := p.odds(c.leadWeight)
		if o > statedOdds && len(p.words) >= minClauseWords &&
			c.explains(r, p.best(), best.best()) && !c.explains(r, best.best(), p.best()) {
			return p.evidence, o
		}
	}
	return best, odds
}

// within tempers a clause's evidence with the whole ticket's. The whole's share
// is half if it is as clear as the clause, and little if it is idle talk.
func (p part) within(whole evidence) (e evidence, share float64) {
	own, all := p.top()*p.top(), whole.top()*whole.top()
	share = all / max(own+all, 1e-9)
	scores := make([]float64, len(p.scores))
	for i, s := range p.scores {
		scores[i] = s + share*(whole.scores[i]-s)
	}
	return evidence{scores, p.closeness}, share
}
