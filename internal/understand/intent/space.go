package intent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/interlock/interlock/internal/understand/embedding"
)

// wordShare is how much of the similarity of two texts comes from their words.
// They carry what no embedding knows, such as a tenant's product names.
const wordShare = 0.2

// A point is a text as the model sees it. Its meaning and its terms are vectors of length one at most.
type point struct {
	meaning []float32 // the text's embedding
	terms   []term    // sorted by id
}

// A term is a word, a stem or a pair of words, with its TF-IDF weight.
type term struct {
	id     int32
	weight float32
}

// similarity is 1 for equal texts and about 0 for unrelated ones.
func (p point) similarity(q point) float64 {
	var shared float32
	for a, b := p.terms, q.terms; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0].id < b[0].id:
			a = a[1:]
		case a[0].id > b[0].id:
			b = b[1:]
		default:
			shared += a[0].weight * b[0].weight
			a, b = a[1:], b[1:]
		}
	}
	return blend(embedding.Dot(p.meaning, q.meaning), shared)
}

func blend(meaning, words float32) float64 {
	return (1-wordShare)*float64(meaning) + wordShare*float64(words)
}

// A space turns texts into points.
type space struct {
	embedder Embedder
	dim      int // the length of the embedder's vectors, or 0 until the examples are learned
	ids      map[termKey]int32
	rarity   []float32 // by id
	unseen   float32   // the rarity of a term that no example has
}

// A termKey is the hash of a term.
type termKey uint64

const (
	wordSeed termKey = 14695981039346656037
	stemSeed termKey = wordSeed >> 1
)

func newSpace(embedder Embedder, examples []clause) *space {
	s := &space{embedder: embedder, ids: map[termKey]int32{}}
	var counts []float64
	for _, example := range examples {
		for _, key := range termKeys(example.words) {
			id, ok := s.ids[key]
			if !ok {
				id = int32(len(counts))
				s.ids[key] = id
				counts = append(counts, 0)
			}
			counts[id]++
		}
	}
	rarity := func(count float64) float32 {
		return float32(1 + math.Log(float64(1+len(examples))/(1+count)))
	}
	for _, count := range counts {
		s.rarity = append(s.rarity, rarity(count))
	}
	s.unseen = rarity(0)
	return s
}

// termKeys returns the distinct terms of a text.
func termKeys(words []string) []termKey {
	keys := make([]termKey, 0, 3*len(words))
	var previous termKey
	for i, w := range words {
		word := hash(wordSeed, w)
		keys = append(keys, word)
		if len(w) >= stemBytes {
			keys = append(keys, hash(stemSeed, stem(w)))
		}
		if i > 0 {
			keys = append(keys, hash(hash(previous, " "), w))
		}
		previous = word
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// stemBytes of a word are the same in most of its forms.
const stemBytes = 4

func stem(word string) string { return word[:min(len(word), stemBytes)] }

// hash continues an FNV-1a hash.
func hash(h termKey, s string) termKey {
	for i := range len(s) {
		h = (h ^ termKey(s[i])) * 1099511628211
	}
	return h
}

// learn returns the examples' points, and fixes the length of all later vectors.
func (s *space) learn(ctx context.Context, examples []clause) ([]point, error) {
	points, err := s.points(ctx, examples)
	if err != nil {
		return nil, err
	}
	s.dim = len(points[0].meaning)
	return points, nil
}

func (s *space) points(ctx context.Context, texts []clause) ([]point, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	vectors, err := s.embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("the embedder gave %d vectors for %d texts", len(vectors), len(texts))
	}
	points := make([]point, len(texts))
	dim := cmp.Or(s.dim, len(vectors[0]))
	for i, vector := range vectors {
		if len(vector) == 0 || len(vector) != dim {
			return nil, errors.New("the embedder's vectors are empty or differ in length")
		}
		withinUnitLength := embedding.Dot(vector, vector) < 1.01 // false for NaN too
		if !withinUnitLength {
			return nil, errors.New("the embedder gave a vector that is not of length one")
		}
		points[i] = point{meaning: vector, terms: s.terms(texts[i].words)}
	}
	return points, nil
}

// embed returns the clauses' vectors. The built-in table is given their words, so that it needn't split the texts again.
func (s *space) embed(ctx context.Context, clauses []clause) ([][]float32, error) {
	texts := make([]string, len(clauses))
	words := make([][]string, len(clauses))
	for i, c := range clauses {
		texts[i] = c.text
		words[i] = c.words
	}
	if table, ok := s.embedder.(*embedding.Table); ok {
		return table.EmbedWords(words...), nil
	}
	return s.embedder.Embed(ctx, texts)
}

// terms weighs the terms of a text. Those that no example has still count
// towards its length, so that an unfamiliar text is far from every example.
func (s *space) terms(words []string) []term {
	terms := make([]term, 0, len(words))
	var squares float32
	for _, key := range termKeys(words) {
		weight := s.unseen
		if id, ok := s.ids[key]; ok {
			weight = s.rarity[id]
			terms = append(terms, term{id, weight})
		}
		squares += weight * weight
	}
	return scaleTerms(terms, squares)
}

// scaleTerms sorts terms and divides them by the root of squares.
func scaleTerms(terms []term, squares float32) []term {
	length := float32(math.Sqrt(float64(squares)))
	for i := range terms {
		terms[i].weight /= length
	}
	slices.SortFunc(terms, func(a, b term) int { return int(a.id - b.id) })
	return terms
}
