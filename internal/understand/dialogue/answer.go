package dialogue

import (
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/base/phrase"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// maxStrayWords is how many unknown words may stand beside a value, as in "I think it was 1003".
const maxStrayWords = 3

// answerTo returns the slot values with which the message answers a question, and whether it says nothing besides.
func (m Message) answerTo(question *pb.Question) (slots map[string]*pb.SlotValues, nothingElse bool) {
	if m.negates() {
		return nil, false
	}
	words := m.wordsBesides(hedges, yeses)
	if len(m.Slots) > 0 {
		switch {
		case len(words) == 0:
			return m.Slots, true
		case len(words) <= maxStrayWords && !m.hasQuestionMark():
			return m.Slots, false
		default:
			return nil, false
		}
	}
	if len(words) == 0 {
		return nil, false
	}
	var picked []string
	for i, option := range question.Options {
		if namesOption(words, i, option) {
			picked = append(picked, option.Value)
		}
	}
	if len(picked) != 1 {
		return nil, false
	}
	return map[string]*pb.SlotValues{question.Slot: {Values: picked}}, true
}

// namesOption reports whether every word points at an option: its place in the list, its value or a word of its label.
func namesOption(words []string, index int, option *pb.Option) bool {
	optionWords := phrase.Fold(strconv.Itoa(index+1) + " " + option.Value + " " + option.Label).Words()
	for _, word := range words {
		singular := strings.TrimSuffix(word, "s")
		isOptionWord := slices.Contains(optionWords, singular) || slices.Contains(optionWords, singular+"s")
		isOrdinal := index < len(ordinals) && phrase.Fold(word).Has(ordinals[index])
		if !isOptionWord && !isOrdinal {
			return false
		}
	}
	return true
}
