package feature

import (
	"iter"
	"math"

	"github.com/interlock/interlock/internal/understand/screen/word"
)

// maxWindow is the most words in a window of whole sentences.
const maxWindow = 40

// A slidingWindow moves over a long sentence. Its size and step are in words.
type slidingWindow struct{ size, step int }

// The small window finds an attack that no full stop sets apart from its neighbours.
var slidingWindows = [...]slidingWindow{{size: 8, step: 2}, {size: 16, step: 8}}

// A Window is words[From:To], judged apart from the rest of the text so that no
// amount of honest prose around an attack can lower its score.
type Window struct{ From, To int }

// Scale is what the summed weights of the window's features are multiplied by.
func (w Window) Scale() float64 {
	const damping = 4 // or one strong word would flag a two-word message
	return 1 / math.Sqrt(float64(w.To-w.From+damping))
}

// Windows yields each sentence, each pair of neighbouring sentences, and
// overlapping stretches of the long ones. Every word is in at least one.
func Windows(words []word.Word) iter.Seq[Window] {
	return func(yield func(Window) bool) {
		var previous, from int // where the previous sentence and this one start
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
			for _, sliding := range slidingWindows {
				if !sliding.slide(Window{from, to}, yield) {
					return
				}
			}
			previous, from = from, to
		}
	}
}

// slide yields each position of the window in a sentence that is longer than it. It returns false if yield did.
func (s slidingWindow) slide(sentence Window, yield func(Window) bool) bool {
	if sentence.To-sentence.From <= s.size {
		return true
	}
	for at := sentence.From; at+s.size-s.step < sentence.To; at += s.step {
		start := min(at, sentence.To-s.size) // the last position ends with the sentence
		if !yield(Window{start, start + s.size}) {
			return false
		}
	}
	return true
}
