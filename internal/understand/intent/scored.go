package intent

import "context"

// The best of several parts looks surer than it is, because it was picked for its score. So it loses
// these log-odds, times the share that the whole ticket has in its evidence.
const pickingPenalty = 3.0

// A scoredTicket is the evidence on a ticket as a whole, on each of its parts and on each of its refusals.
type scoredTicket struct {
	ticket
	whole    evidence
	parts    []scoredPart
	refusals []scoredRefusal
}

type scoredPart struct {
	evidence
	clause
}

type scoredRefusal struct {
	evidence
	point
}

// score scores a ticket, its parts and its refusals with one call to the embedder.
func (c *Classifier) score(ctx context.Context, parsed ticket) (scoredTicket, error) {
	texts := clausesOf(parsed.text)
	hasBodyAndCourtesies := parsed.hasCourtesies && len(parsed.sentences) > 0
	if hasBodyAndCourtesies {
		texts = append(texts, parsed.body())
	}
	parts := parsed.parts()
	firstPart := len(texts)
	texts = append(texts, parts...)
	firstRefusal := len(texts)
	texts = append(texts, clausesOf(parsed.refused...)...)
	points, err := c.space.points(ctx, texts)
	if err != nil {
		return scoredTicket{}, err
	}

	var buf scratch
	scored := scoredTicket{ticket: parsed, parts: make([]scoredPart, 0, len(parts))}
	if hasBodyAndCourtesies {
		scored.whole = c.scoreCourteous(parsed, points[0], points[1], &buf)
	} else {
		scored.whole = c.model.evaluate(points[0], &buf)
	}
	for i, part := range parts {
		scored.parts = append(scored.parts, scoredPart{c.model.evaluate(points[firstPart+i], &buf), part})
	}
	for _, p := range points[firstRefusal:] {
		scored.refusals = append(scored.refusals, scoredRefusal{c.model.evaluate(p, &buf), p})
	}
	return scored, nil
}

// scoreCourteous scores a whole ticket either with its courtesies or by its body alone.
// "It came today, thanks" needs its thanks; "Send another, thanks" doesn't.
func (c *Classifier) scoreCourteous(parsed ticket, fullText, body point, buf *scratch) evidence {
	without := c.model.evaluate(body, buf)
	if parsed.body().demands() {
		return without
	}
	with := c.model.evaluate(fullText, buf)
	bodyAgrees := without.scores[with.best()] > without.top()/3
	courtesiesMatter := with.best() != without.best() || with.top() > without.top()
	if bodyAgrees && courtesiesMatter {
		return with
	}
	return without
}

// clearestRequest returns the clearest evidence of what the ticket asks for, and its log-odds.
func (c *Classifier) clearestRequest(scored scoredTicket) (clearest evidence, odds float64) {
	clearest, odds = scored.whole, scored.whole.odds(c.leadWeight)
	for _, part := range scored.parts {
		blended, wholeShare := part.blendWith(scored.whole)
		if partOdds := blended.odds(c.leadWeight) - pickingPenalty*wholeShare; partOdds > odds {
			clearest, odds = blended, partOdds
		}
	}
	// The clearest part may be only the background to another.
	for _, part := range scored.parts {
		partOdds := part.odds(c.leadWeight)
		isRequest := partOdds > statedOdds && len(part.words) >= minClauseWords
		if isRequest && c.explains(scored, part.best(), clearest.best()) && !c.explains(scored, clearest.best(), part.best()) {
			return part.evidence, partOdds
		}
	}
	return clearest, odds
}

// blendWith mixes a part's evidence with the whole ticket's. The whole's share
// is half if it is as clear as the part, and small if it is mostly small talk.
func (p scoredPart) blendWith(whole evidence) (blended evidence, wholeShare float64) {
	partWeight := p.top() * p.top()
	wholeWeight := whole.top() * whole.top()
	wholeShare = wholeWeight / max(partWeight+wholeWeight, 1e-9)
	scores := make([]float64, len(p.scores))
	for i, s := range p.scores {
		scores[i] = s + wholeShare*(whole.scores[i]-s)
	}
	return evidence{scores: scores, closeness: p.closeness}, wholeShare
}
