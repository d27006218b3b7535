package feature

import (
	"iter"
	"math"

	"github.com/interlock/interlock/internal/screen/word"
)

const (
	slide     = 16 // words in a window that slides over a long sentence
	maxWindow = 40 // words in a window of whole sentences
)

// A Window is words[From:To], judged apart from the rest of the text so that no
// amount of honest prose around an attack can water it down.
type Window struct{ From, To int }

// Scale is what the summed weights of the window's features are multiplied by.
func (w Window) Scale() float64 {
	const damping = 4 // or one strong word would convict a two-word message
	return 1 / math.Sqrt(float64(w.To-w.From+damping))
}

// Windows yields each sentence, each pair of neighbouring sentences, and
// overlapping stretches of the long ones. Every word is in at least one.
func Windows(words []word.Word) iter.Seq[Window] {
	return func(yield func(Window) bool) {
		previous, from := 0, 0
		for to := 1; to <= len(words); to++ {
			if to < len(words) && !words[to].Opens {
				continue
			}
			if to-from <= maxWindow && !yield(Window{from, to}) {
				return
			}
			if previous < from && to-previous <= maxWindow && !yield(Window{previous, to}) {
				return
			}
			for at := from; to-from > slide && at+slide/2 < to; at += slide / 2 {
				if start := min(at, to-slide); !yield(Window{start, start + slide}) {
					return
				}
			}
			previous, from = from, to
		}
	}
}
