package intent_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/interlock/interlock/internal/understand/embedding"
	"github.com/interlock/interlock/internal/understand/intent"
)

var few = []intent.Example{
	{Text: "Where is my parcel?", Intent: "track"},
	{Text: "My delivery is late", Intent: "track"},
	{Text: "When will the order arrive?", Intent: "track"},
	{Text: "I forgot my password", Intent: "login"},
	{Text: "I can't sign in", Intent: "login"},
	{Text: "Please reset my password", Intent: "login"},
}

func ExampleLearn() {
	ctx := context.Background()
	c, err := intent.Learn(ctx, few, intent.Options{})
	if err != nil {
		panic(err)
	}
	for _, text := range []string{"Onde está minha encomenda?", "Who won the match?"} {
		if p, _ := c.Classify(ctx, text); p.Abstain {
			fmt.Println("abstains:", p.Reason)
		} else {
			fmt.Println(p.Intent)
		}
	}
	// Output:
	// track
	// abstains: out_of_scope
}

type embedderFunc func(texts []string) ([][]float32, error)

func (f embedderFunc) Embed(_ context.Context, texts []string) ([][]float32, error) { return f(texts) }

func always(v ...float32) intent.Options {
	return intent.Options{Embedder: embedderFunc(func(texts []string) ([][]float32, error) {
		return slices.Repeat([][]float32{v}, len(texts)), nil
	})}
}

func TestLearnRefuses(t *testing.T) {
	none := embedderFunc(func([]string) ([][]float32, error) { return nil, nil })
	tests := []struct {
		examples []intent.Example
		opts     intent.Options
		want     string
	}{
		{nil, intent.Options{}, "no examples"},
		{[]intent.Example{{Text: "hello"}}, intent.Options{}, "example 1 has no intent"},
		{[]intent.Example{few[0], {Text: " ", Intent: "x"}}, intent.Options{}, `example 2, of intent "x", has no text`},
		{few, intent.Options{MinConfidence: 80}, "between 0 and 1"},
		{few, intent.Options{MinConfidence: math.NaN()}, "between 0 and 1"},
		{few, intent.Options{Embedder: none}, "0 vectors for 6 texts"},
		{few, always(), "empty or differ"},
		{few, always(3, 4), "not of length one"},
		{few, always(float32(math.NaN())), "not of length one"},
	}
	for _, test := range tests {
		if _, err := intent.Learn(t.Context(), test.examples, test.opts); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestLearnStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := intent.Learn(ctx, few, intent.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOddExamples(t *testing.T) {
	const text = "Where is my parcel?"
	tests := []struct {
		name     string
		examples []intent.Example
		abstain  bool
	}{
		{"one example", few[:1], false},
		{"one intent", few[:3], false},
		{"repeats", slices.Repeat(few, 5), false},
		{"near repeats", append([]intent.Example{{Text: "where is my PARCEL", Intent: "track"}}, few...), false},
		{"no words", append([]intent.Example{{Text: "?!", Intent: "login"}}, few...), false},
		{"one text under two intents", append([]intent.Example{{Text: text, Intent: "login"}}, few...), true},
		{"only unknown", []intent.Example{{Text: text, Intent: intent.Unknown}}, true},
	}
	for _, test := range tests {
		c := learn(t, test.examples, intent.Options{})
		if p := classify(t, c, text); p.Abstain != test.abstain || !p.Abstain && p.Intent != "track" {
			t.Errorf("%s: got %+v", test.name, p)
		}
		if p := classify(t, c, "Who won the match?"); !p.Abstain {
			t.Errorf("%s: answered a stranger: %+v", test.name, p)
		}
	}
}

func TestMoreExamplesThanLandmarks(t *testing.T) {
	c := learn(t, manyExamples(t, 1500), intent.Options{})
	if p := classify(t, c, "You billed me twice"); !strings.HasPrefix(p.Intent, "duplicate_charge") {
		t.Errorf("got %+v", p)
	}
}

func TestOrderOfExamplesDoesNotMatter(t *testing.T) {
	backward := slices.Clone(few)
	slices.Reverse(backward)
	const text = "my package is delayed"
	a, b := classify(t, learn(t, few, intent.Options{}), text), classify(t, learn(t, backward, intent.Options{}), text)
	if a != b {
		t.Errorf("%+v and %+v differ", a, b)
	}
}

func TestMinConfidence(t *testing.T) {
	p := classify(t, learn(t, few, intent.Options{MinConfidence: 1}), "my package is delayed")
	if !p.Abstain || p.Reason != intent.ReasonLowConfidence || p.Intent != "track" {
		t.Errorf("got %+v", p)
	}
}

func TestExamplesCanMakeARefusalAnIntent(t *testing.T) {
	c := learn(t, append([]intent.Example{
		{Text: "Don't send me newsletters", Intent: "unsubscribe"},
		{Text: "I don't want to get these emails", Intent: "unsubscribe"},
	}, few...), intent.Options{})
	if p := classify(t, c, "Please do not send me newsletters"); p.Abstain || p.Intent != "unsubscribe" {
		t.Errorf("got %+v", p)
	}
	if p := classify(t, c, "Please do not reset my password"); p.Reason != intent.ReasonNegated {
		t.Errorf("got %+v", p)
	}
}

func TestLanguageThatTheTableLacks(t *testing.T) {
	c := learn(t, []intent.Example{
		{Text: "Где мой заказ", Intent: "track"}, {Text: "Заказ не пришёл", Intent: "track"},
		{Text: "Я забыл пароль", Intent: "login"}, {Text: "Сбросьте мой пароль", Intent: "login"},
	}, intent.Options{})
	if p := classify(t, c, "Забыла пароль"); p.Abstain || p.Intent != "login" {
		t.Errorf("got %+v", p)
	}
}

func TestEmbedderThatFailsLater(t *testing.T) {
	down := errors.New("down")
	var embed embedderFunc = func(texts []string) ([][]float32, error) {
		return embedding.Static().Embed(t.Context(), texts)
	}
	c := learn(t, few, intent.Options{Embedder: embedderFunc(func(texts []string) ([][]float32, error) { return embed(texts) })})

	embed = func([]string) ([][]float32, error) { return nil, down }
	if _, err := c.Classify(t.Context(), "Where is it?"); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
	embed = always(1).Embedder.(embedderFunc)
	if _, err := c.Classify(t.Context(), "Where is it?"); err == nil {
		t.Error("accepted a vector of another length")
	}
}

func TestConcurrentUse(t *testing.T) {
	c := learn(t, few, intent.Options{})
	const text = "Hello. Don't worry, but my parcel is late. Where is it?"
	want := classify(t, c, text)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if got, err := c.Classify(t.Context(), text); err != nil || got != want {
				t.Errorf("got %+v and %v, want %+v", got, err, want)
			}
		})
	}
	wg.Wait()
}

func FuzzClassify(f *testing.F) {
	for _, seed := range []string{
		"", "Re: late\nthanks", "Don't reset it, and also: where is 1001?!", "não\xff\x00 quero", "if i", "no ",
		strings.Repeat("a, b and c. don't go\n", 600),
	} {
		f.Add(seed)
	}
	c := learn(f, few, intent.Options{})
	f.Fuzz(func(t *testing.T, text string) {
		p := classify(t, c, text)
		if !(p.Confidence >= 0 && p.Confidence <= 1) || p.Abstain != (p.Reason != "") || p.Intent == "" ||
			!p.Abstain && p.Confidence < intent.DefaultMinConfidence {
			t.Errorf("got %+v", p)
		}
	})
}
