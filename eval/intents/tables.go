package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/understand/intent"
)

// draws is how many samples of ten examples are pooled.
const draws = 3

// measure learns from examples, and classifies each group of rows.
func (e evaluation) measure(ctx context.Context, examples []intent.Example, groups ...[]intent.Example) ([]results, error) {
	classifier, err := intent.Learn(ctx, examples, e.options)
	if err != nil {
		return nil, fmt.Errorf("learning the intents: %w", err)
	}
	all := make([]results, len(groups))
	for i, rows := range groups {
		for _, row := range rows {
			prediction, err := classifier.Classify(ctx, row.Text)
			if err != nil {
				return nil, fmt.Errorf("classifying a row: %w", err)
			}
			all[i] = append(all[i], result{Prediction: prediction, want: row.Intent})
		}
	}
	return all, nil
}

func (e evaluation) accuracy(ctx context.Context, sets []set) error {
	e.header("In scope", "Set", "Examples", "Accuracy", "Calibration error",
		"Coverage at 95%", "at 98%", "Answered by default", "of which right")
	row := func(data set, examples string, rs results) {
		e.row(data.name, examples, percent(rs.share(result.right)), percent(rs.calibrationError()),
			percent(rs.coverage(0.95)), percent(rs.coverage(0.98)), percent(rs.share(result.answered)), percent(rs.precision()))
	}
	for _, data := range sets {
		all, err := e.measure(ctx, data.train, data.dev)
		if err != nil {
			return err
		}
		row(data, "all", all[0])
		var pooled results
		for seed := range draws {
			ten, err := e.measure(ctx, tenEach(data.train, seed), data.dev)
			if err != nil {
				return err
			}
			pooled = append(pooled, ten[0]...)
		}
		row(data, "ten", pooled)
	}
	return nil
}

// scope uses a set's out-of-scope rows. Where it has none, each quarter of the
// intents is withheld in turn: a harder test, as those are the same business.
func (e evaluation) scope(ctx context.Context, sets []set) error {
	const quarters = 4
	e.header("With out-of-scope rows, ten examples", "Set", "Out of scope", "of which abstained",
		"In scope answered", "Answers right", "Coverage at 95%", "at 98%")
	for _, data := range sets {
		var in, out results
		kind := strconv.Itoa(len(data.outOfScope)) + " labelled rows"
		for quarter := range quarters {
			train, dev, outOfScope := data.train, data.dev, data.outOfScope
			if len(outOfScope) == 0 {
				kind = "withheld intents"
				names := intentNames(data.train)
				kept := func(e intent.Example) bool { return slices.Index(names, e.Intent)%quarters != quarter }
				train, _ = partition(train, kept)
				dev, outOfScope = partition(dev, kept)
			}
			got, err := e.measure(ctx, tenEach(train, quarter), dev, outOfScope)
			if err != nil {
				return err
			}
			in = append(in, got[0]...)
			out = append(out, got[1]...)
		}
		both := slices.Concat(in, out)
		e.row(data.name, kind, percent(out.share(result.abstained)), percent(in.share(result.answered)),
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

// smallTalk asks for nothing. It is model-written.
var smallTalk = []string{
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
	for _, data := range sets {
		var padded, pairs, added []intent.Example
		n := min(len(data.dev), most)
		for i := range n {
			row := data.dev[i*len(data.dev)/n]
			other := data.dev[(i*7919+len(data.dev)/2)%len(data.dev)] // a prime step scatters these over the set
			padded = append(padded, intent.Example{Text: amongSmallTalk(row.Text, i), Intent: row.Intent})
			if other.Intent != row.Intent {
				pairs = append(pairs, intent.Example{Text: sentence(row.Text) + " " + other.Text})
				added = append(added, intent.Example{Text: sentence(row.Text) + " Also, " + other.Text})
			}
		}
		got, err := e.measure(ctx, tenEach(data.train, 0), padded, pairs, added)
		if err != nil {
			return err
		}
		e.row(data.name, percent(got[0].share(result.right)), percent(got[0].share(result.answered)), percent(got[0].precision()),
			percent(got[1].share(result.abstained)), percent(got[2].share(result.abstained)))
	}
	return nil
}

// amongSmallTalk puts a request among six sentences of small talk. The variant chooses the sentences and the request's place.
func amongSmallTalk(request string, variant int) string {
	var sentences []string
	for i := range 6 {
		sentences = append(sentences, smallTalk[(variant+i*(1+variant%5))%len(smallTalk)])
	}
	sentences = slices.Insert(sentences, variant%7, sentence(request))
	return strings.Join(sentences, " ")
}

// sentence ends text with a full stop, unless it has closing punctuation.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	if strings.TrimRight(text, ".?!") == text {
		return text + "."
	}
	return text
}
