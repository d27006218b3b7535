package embedding

import (
	"hash/maphash"
	"math/bits"
)

// A vocabulary finds the row of a word. A map would be the largest thing on the heap,
// and slow to say no, which is the answer to nearly every guess at a typo.
type vocabulary struct {
	keys string // the words are read where they lie
	seed maphash.Seed
	// An open-addressed table that is never full. A tag is a byte of the word's hash, or 0 in a free slot.
	tags      []uint8
	spellings []spelling
}

// A spelling is the word that starts at an offset in the keys, and ends at a space or with its line.
type spelling struct {
	start int32
	row   row
}

// newVocabulary has room for so many of the words in keys, which end with a line end.
func newVocabulary(keys string, words int) *vocabulary {
	size := 1 << bits.Len(uint(words+words/2))
	return &vocabulary{keys, maphash.MakeSeed(), make([]uint8, size), make([]spelling, size)}
}

// add gives a row to the word that starts at an offset in the keys.
func (v *vocabulary) add(word string, start int, r row) {
	slot, tag := v.probe(word)
	v.tags[slot], v.spellings[slot] = tag, spelling{int32(start), r}
}

func (v *vocabulary) find(word string) (row, bool) {
	slot, _ := v.probe(word)
	if v.tags[slot] == 0 {
		return 0, false
	}
	return v.spellings[slot].row, true
}

// probe returns the slot that holds a word, or else the free one that would.
func (v *vocabulary) probe(word string) (slot uint64, tag uint8) {
	hash, mask := maphash.String(v.seed, word), uint64(len(v.tags)-1)
	slot, tag = hash&mask, max(1, uint8(hash>>56))
	for v.tags[slot] != 0 && (v.tags[slot] != tag || !v.spells(v.spellings[slot], word)) {
		slot = (slot + 1) & mask
	}
	return slot, tag
}

func (v *vocabulary) spells(s spelling, word string) bool {
	rest, n := v.keys[s.start:], len(word)
	return n < len(rest) && rest[:n] == word && (rest[n] == ' ' || rest[n] == '\n')
}
