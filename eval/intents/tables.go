package main

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/understand/intent"
)

// draws is how many samples of ten examples are pooled.
const draws = 3

// measure learns from examples, and classifies each group of rows.
func (e evaluation) measure(ctx context.Context, examples []intent.Example, groups ...[]intent.Example) ([]results, error) {
	c, err := intent.Learn(ctx, examples, e.options)
	if err != nil {
		return nil, err
	}
	all := make([]results, len(groups))
	for i, rows := range groups {
		for _, row := range rows {
			p, err := c.Classify(ctx, row.Text)
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], result{p, row.Intent})
		}
	}
	return all, nil
}

func (e evaluation) accuracy(ctx context.Context, sets []set) error {
	e.header("In scope", "Set", "Examples", "Accuracy", "Calibration error",
		"Coverage at 95%", "at 98%", "Answered by default", "of which right")
	row := func(s set, examples string, rs results) {
		e.row(s.name, examples, percent(rs.share(result.right)), percent(rs.calibrationError()),
			percent(rs.coverage(0.95)), percent(rs.coverage(0.98)), percent(rs.share(result.answered)), percent(rs.precision()))
	}
	for _, s := range sets {
		all, err := e.measure(ctx, s.train, s.dev)
		if err != nil {
			return err
		}
		row(s, "all", all[0])
		var pooled results
		for seed := range draws {
			ten, err := e.measure(ctx, tenEach(s.train, seed), s.dev)
			if err != nil {
				return err
			}
			pooled = append(pooled, ten[0]...)
		}
		row(s, "ten", pooled)
	}
	return nil
}

// scope uses a set's out-of-scope rows. Where it has none, each quarter of the
// intents is withheld in turn: a harder test, as those are the same business.
func (e evaluation) scope(ctx context.Context, sets []set) error {
	const quarters = 4
	e.header("With out-of-scope rows, ten examples", "Set", "Out of scope", "of which abstained",
		"In scope answered", "Answers right", "Coverage at 95%", "at 98%")
	for _, s := range sets {
		var in, out results
		kind := strconv.Itoa(len(s.outOfScope)) + " labelled rows"
		for quarter := range quarters {
			train, dev, strange := s.train, s.dev, s.outOfScope
			if len(strange) == 0 {
				kind = "withheld intents"
				names := intentNames(s.train)
				kept := func(e intent.Example) bool { return slices.Index(names, e.Intent)%quarters != quarter }
				train, _ = divide(train, kept)
				dev, strange = divide(dev, kept)
			}
			got, err := e.measure(ctx, tenEach(train, quarter), dev, strange)
			if err != nil {
				return err
			}
			in, out = append(in, got[0]...), append(out, got[1]...)
		}
		both := slices.Concat(in, out)
		e.row(s.name, kind, percent(out.share(result.abstained)), percent(in.share(result.answered)),
			percent(both.precision()), percent(both.coverage(0.95)), percent(both.coverage(0.98)))
	}
	return nil
}

func intentNames(rows []intent.Example) []string {
	var names []string
	for _, row := range rows {
		names = append(names, row.Intent)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// chatter asks for nothing. It is model-written.
var chatter = []string{
	"I have been with you for almost seven years.", "My daughter recommended you to me.",
	"Sorry for the long message, I am not good with these things.", "We have just come home from a funeral in Glasgow.",
	"Honestly this is getting a bit frustrating.", "I work night shifts at the hospital, so I am hard to reach.",
	"My husband usually deals with all of this.", "I already wrote on Monday and nobody got back to me.",
	"It has been a very stressful week for the whole family.", "I never had any trouble before.",
	"A friend of mine had something similar last spring.", "I hope somebody actually reads these.",
	"Looking forward to hearing from you.",
}

// shapes makes long and double tickets out of each set's short ones.
func (e evaluation) shapes(ctx context.Context, sets []set) error {
	const most = 300
	e.header("Made-up tickets, ten examples", "Set", "Among six idle sentences: accuracy", "answered", "of which right",
		"Two requests: abstained", `joined by "Also"`)
	for _, s := range sets {
		var buried, pairs, added []intent.Example
		n := min(len(s.dev), most)
		for i := range n {
			row, other := s.dev[i*len(s.dev)/n], s.dev[(i*7919+len(s.dev)/2)%len(s.dev)]
			var text []string
			for j := range 6 {
				text = append(text, chatter[(i+j*(1+i%5))%len(chatter)])
			}
			text = slices.Insert(text, i%7, sentence(row.Text))
			buried = append(buried, intent.Example{Text: strings.Join(text, " "), Intent: row.Intent})
			if other.Intent != row.Intent {
				pairs = append(pairs, intent.Example{Text: sentence(row.Text) + " " + other.Text})
				added = append(added, intent.Example{Text: sentence(row.Text) + " Also, " + other.Text})
			}
		}
		got, err := e.measure(ctx, tenEach(s.train, 0), buried, pairs, added)
		if err != nil {
			return err
		}
		e.row(s.name, percent(got[0].share(result.right)), percent(got[0].share(result.answered)), percent(got[0].precision()),
			percent(got[1].share(result.abstained)), percent(got[2].share(result.abstained)))
	}
	return nil
}

func sentence(text string) string {
	text = strings.TrimSpace(text)
	if strings.TrimRight(text, ".?!") == text {
		return text + "."
	}
	return text
}
