package dialogue

import (
	"slices"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/base/phrase"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// strayWords is how many unknown words may stand beside a value, as in "I think it was 1003".
const strayWords = 3

// answers returns the slot values with which a message answers a question, and whether it says nothing besides.
func (m Message) answers(q *pb.Question) (slots map[string]*pb.SlotValues, plainly bool) {
	if m.negates() {
		return nil, false
	}
	rest := m.rest(hedges, yeses)
	if len(m.Slots) > 0 && (len(rest) == 0 || len(rest) <= strayWords && !m.asks()) {
		return m.Slots, len(rest) == 0
	}
	var picked []string
	for i, option := range q.Options {
		if len(rest) > 0 && len(m.Slots) == 0 && names(rest, i, option) {
			picked = append(picked, option.Value)
		}
	}
	if len(picked) != 1 {
		return nil, false
	}
	return map[string]*pb.SlotValues{q.Slot: {Values: picked}}, true
}

// names reports whether every word points at an option: its number, its value or a part of its label.
func names(words []string, index int, option *pb.Option) bool {
	own := phrase.Fold(strconv.Itoa(index+1) + " " + option.Value + " " + option.Label).Words()
	return !slices.ContainsFunc(words, func(word string) bool {
		singular := strings.TrimSuffix(word, "s")
		ordinal := index < len(ordinals) && phrase.Fold(word).Has(ordinals[index])
		return !ordinal && !slices.Contains(own, singular) && !slices.Contains(own, singular+"s")
	})
}
