package intent_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/understand/intent"
)

// manyExamples crosses the shop's examples into n distinct ones of 75 intents.
func manyExamples(tb testing.TB, n int) []intent.Example {
	tb.Helper()
	shop := shopExamples(tb, "acme")
	examples := make([]intent.Example, n)
	for i := range examples {
		e, round := shop[i%len(shop)], i/len(shop)
		first, _, _ := strings.Cut(shop[(i*7+round)%len(shop)].Text, " ")
		examples[i] = intent.Example{
			Text:   fmt.Sprint(e.Text, " ", first, " ", round),
			Intent: fmt.Sprint(e.Intent, round%5),
		}
	}
	return examples
}

func BenchmarkLearn(b *testing.B) {
	for _, examples := range [][]intent.Example{shopExamples(b, "acme"), manyExamples(b, 10_000)} {
		b.Run(fmt.Sprint(len(examples)), func(b *testing.B) {
			for b.Loop() {
				learn(b, examples, intent.Options{})
			}
		})
	}
}

func BenchmarkClassify(b *testing.B) {
	const request = "Late order\nWhere is order 1001?"
	for _, examples := range [][]intent.Example{shopExamples(b, "acme"), manyExamples(b, 10_000)} {
		c := learn(b, examples, intent.Options{})
		for _, rambles := range []int{0, 4, 60} {
			text := strings.Repeat(ramble, rambles) + request
			b.Run(fmt.Sprintf("%d examples/%d bytes", len(examples), len(text)), func(b *testing.B) {
				for b.Loop() {
					if _, err := c.Classify(b.Context(), text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
