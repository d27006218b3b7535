package feature

import (
	"iter"
	"math"

	"github.com/interlock/interlock/internal/understand/screen/word"
)

// maxWindow is the most words in a window of whole sentences.
const maxWindow = 40

// slides are the windows that slide over a longer sentence, in words. The small
// one finds an attack that no full stop sets apart from its neighbours.
var slides = [...]struct{ size, step int }{{8, 2}, {16, 8}}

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
			for _, s := range slides {
				for at := from; to-from > s.size && at+s.size-s.step < to; at += s.step {
					if start := min(at, to-s.size); !yield(Window{start, start + s.size}) {
						return
					}
				}
			}
			previous, from = from, to
		}
	}
}
