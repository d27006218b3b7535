package embedding

import (
	"hash/maphash"
	"math/bits"
)

// A wordIndex finds the row of a word. It is a hash table with open addressing, and is never full.
//
// A Go map would be the largest thing on the heap, and slow to find that a word is missing, as nearly every guess at a typo is.
type wordIndex struct {
	keys string // the table file's keys, which the entries point into
	seed maphash.Seed
	// tags and entries have an element for each bucket. A tag is one byte of the word's hash, or 0 in a free bucket.
	tags    []uint8
	entries []wordEntry
}

// A wordEntry gives the row of the word that starts at an offset in the keys, and ends at a space or with its line.
type wordEntry struct {
	start int32
	row   row
}

// newWordIndex returns an empty index with room for the given number of words. The keys must end with a line end.
func newWordIndex(keys string, words int) *wordIndex {
	buckets := 1 << bits.Len(uint(words+words/2))
	return &wordIndex{
		keys:    keys,
		seed:    maphash.MakeSeed(),
		tags:    make([]uint8, buckets),
		entries: make([]wordEntry, buckets),
	}
}

// add gives a row to the word that starts at an offset in the keys.
func (ix *wordIndex) add(word string, start int, r row) {
	bucket, tag := ix.probe(word)
	ix.tags[bucket] = tag
	ix.entries[bucket] = wordEntry{int32(start), r}
}

func (ix *wordIndex) find(word string) (row, bool) {
	bucket, _ := ix.probe(word)
	if ix.tags[bucket] == 0 {
		return 0, false
	}
	return ix.entries[bucket].row, true
}

// probe returns the bucket that holds a word, or else the free bucket where the word would go.
func (ix *wordIndex) probe(word string) (bucket uint64, tag uint8) {
	hash := maphash.String(ix.seed, word)
	mask := uint64(len(ix.tags) - 1)
	tag = max(1, uint8(hash>>56))
	for bucket = hash & mask; ix.tags[bucket] != 0; bucket = (bucket + 1) & mask {
		if ix.tags[bucket] == tag && ix.isEntryOf(ix.entries[bucket], word) {
			break
		}
	}
	return bucket, tag
}

func (ix *wordIndex) isEntryOf(entry wordEntry, word string) bool {
	rest, n := ix.keys[entry.start:], len(word)
	return n < len(rest) && rest[:n] == word && (rest[n] == ' ' || rest[n] == '\n')
}
