package knowledge

import (
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/understand/embedding"
)

// Features are a section or a query as two vectors, so that a store which knows only dot products can pick candidates.
// A section's score is at most the product of its Meaning with the query's, plus the product of their Terms.
type Features struct {
	Meaning []float32
	Terms   map[string]float32
}

// Statistics are all that a score needs to know about the rest of a folder.
type Statistics struct {
	Sections     int            `json:"sections"`
	SectionsWith map[string]int `json:"sections_with"`
}

// Model returns a digest of how this build turns text into Features.
// It changes when stored Features and Statistics stop matching this build's.
func Model() string {
	const sample = "Refunds weren't paid to the 2 e-mail addresses; a devolução não é de graça, ¿cuándo llegarán?"
	return yamlfile.Version(embedding.Fingerprint(), termSet(sample))
}

// Statistics returns the statistics of the indexed sections. The caller must not change them.
func (ix *Index) Statistics() Statistics {
	return Statistics{Sections: ix.sections, SectionsWith: ix.sectionsWith}
}

// Features returns the features of the i'th section.
func (ix *Index) Features(i int) Features {
	section := ix.entries[i]
	features := Features{Meaning: make([]float32, len(section.wholeVector)), Terms: map[string]float32{}}
	for d := range features.Meaning {
		features.Meaning[d] = (section.titleVector[d] + section.wholeVector[d]) / 2
	}
	for term := range section.terms {
		features.Terms[term] = 1
	}
	return features
}

// Features returns the features of a query, scaled as Index.Search scales a score: two thirds for meaning, a third for terms.
func (s Statistics) Features(query string) Features {
	features := Features{Meaning: embedding.Static().Vector(query), Terms: map[string]float32{}}
	for d := range features.Meaning {
		features.Meaning[d] *= 2.0 / 3
	}
	wanted, total := s.index(nil).weigh(embedding.Words(query))
	for _, w := range wanted {
		features.Terms[w.term] = float32(w.weight / max(total, 1) / 3)
	}
	return features
}

// Search ranks some of a folder's sections, given in the folder's order, as an Index of them all would.
func (s Statistics) Search(candidates []Section, query, language string) []Hit {
	return s.index(candidates).Search(query, language)
}

func (s Statistics) index(candidates []Section) *Index {
	index := NewIndex(candidates)
	index.sections = s.Sections
	index.sectionsWith = s.SectionsWith
	return index
}

// IsFinal reports whether no further section could change the hits, given that none scores above the ceiling.
func IsFinal(hits []Hit, ceiling float64) bool {
	const rounding = 1e-4 // a store adds float32s in its own order
	if len(hits) == maxHits {
		return ceiling+rounding < hits[maxHits-1].Score
	}
	return ceiling+rounding < minScore
}
