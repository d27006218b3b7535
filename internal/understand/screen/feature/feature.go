// Package feature turns words into what the screen's model weighs. Training
// calls this same code, so the weights can't drift from what ships.
//
// A feature is one fact about a word and those before it, such as its stem or a pair of nearby concepts.
// A window is a run of words whose features' weights are added up.
package feature

import (
	"math/bits"
	"sync"

	"github.com/interlock/interlock/internal/understand/screen/word"
)

// An ID is the hash of a feature. It is odd if the feature depends on spelling,
// and even if it is made of concepts alone and so holds in every language.
type ID uint32

const (
	near     = 2 // words apart, at most, for two concepts to be in one phrase
	far      = 7 // words apart, at most, for two concepts to be related
	stemSize = 5 // bytes; "instr" is common to most of Europe
)

// The kinds of feature, each the seed of its hashes.
const (
	kindWord = iota + 1
	kindStem
	kindBigram
	kindWordAfter
	kindWordBefore
	kindConcept
	kindOpening
	kindPhrase
	kindRelated
	kindTriple
)

var filler = sync.OnceValue(func() word.Concepts { return word.Named("filler") })

// Append adds to ids the features that end at words[i]. None reaches back beyond
// the start of the sentence.
func Append(ids []ID, words []word.Word, i int) []ID {
	return appendMeaning(appendSpelling(ids, words, i), words, i)
}

func appendSpelling(ids []ID, words []word.Word, i int) []ID {
	current := words[i]
	text := hash(current.Text)
	ids = append(ids, spelling(kindWord, text, 0))
	if len(current.Text) >= stemSize {
		ids = append(ids, spelling(kindStem, hash(current.Text[:stemSize]), 0))
	}
	if current.Opens {
		return ids
	}
	previous := words[i-1]
	before := hash(previous.Text)
	ids = append(ids, spelling(kindBigram, before, text))
	if previous.Concepts != 0 {
		ids = append(ids, spelling(kindWordAfter, uint64(previous.Concepts), text))
	}
	if current.Concepts != 0 {
		ids = append(ids, spelling(kindWordBefore, before, uint64(current.Concepts)))
	}
	return ids
}

// appendMeaning adds the features that are made of concepts: those of words[i] alone, in pairs with those of
// the words before it, and in one triple. Fillers, such as articles, don't count as words.
func appendMeaning(ids []ID, words []word.Word, i int) []ID {
	fillers := filler()
	here := words[i].Concepts &^ fillers
	if here == 0 {
		return ids
	}
	for c := range here.All() {
		ids = append(ids, meaning(kindConcept, index(c), 0))
	}
	var nearest word.Concepts // the nearest concepts before here
	distance := 0
	opensClause := words[i].Pause
	hasTriple := false
	for j := i - 1; j >= max(0, i-2*far) && !words[j+1].Opens && distance < far; j-- {
		if words[j].Concepts == fillers {
			if distance == 0 && words[j].Pause {
				opensClause = true
			}
			continue
		}
		distance++
		there := words[j].Concepts &^ fillers
		ids = appendPairs(ids, there, here, distance)
		if there == 0 || hasTriple {
			continue
		}
		if nearest == 0 {
			nearest = there
		} else {
			ids = append(ids, meaning(kindTriple, mix(uint64(there), uint64(nearest)), uint64(here)))
			hasTriple = true
		}
	}
	if opensClause { // a verb that opens a clause is a command
		for c := range here.All() {
			ids = append(ids, meaning(kindOpening, index(c), 0))
		}
	}
	return ids
}

func appendPairs(ids []ID, first, second word.Concepts, distance int) []ID {
	for a := range first.All() {
		for b := range second.All() {
			// Unordered, since adjectives change sides between languages.
			ids = append(ids, meaning(kindRelated, index(min(a, b)), index(max(a, b))))
			if distance <= near {
				ids = append(ids, meaning(kindPhrase, index(a), index(b)))
			}
		}
	}
	return ids
}

// index returns the number of a single concept.
func index(c word.Concepts) uint64 { return uint64(bits.Len64(uint64(c)) & 0x7f) }

func spelling(kind, a, b uint64) ID { return ID(mix(mix(kind, a), b)>>32) | 1 }
func meaning(kind, a, b uint64) ID  { return ID(mix(mix(kind, a), b)>>32) &^ 1 }

// mix combines two values with the finaliser of SplitMix64.
func mix(a, b uint64) uint64 {
	h := a*0x9e3779b97f4a7c15 + b
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// hash is FNV-1a, inlined to spare an allocation for each word.
func hash(s string) uint64 {
	h := uint64(0xcbf29ce484222325)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 0x100000001b3
	}
	return h
}
