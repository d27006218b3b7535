package knowledge

import (
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/understand/embedding"
)

// A Hit is a section that answers a query. Its score is at most 1.
type Hit struct {
	Section
	Score float64
}

// Features let a store that knows only dot products pick the candidates. A section's score is at most
// the product of its Meaning with the query's, plus the product of their Terms.
type Features struct {
	Meaning []float32
	Terms   map[string]float32
}

// Statistics are all that a score needs to know about the rest of a folder.
type Statistics struct {
	Sections     int            `json:"sections"`
	SectionsWith map[string]int `json:"sections_with"`
}

// Model changes when stored Features and Statistics stop matching this build's.
func Model() string {
	const sample = "Refunds weren't paid to the 2 e-mail addresses; a devolução não é de graça, ¿cuándo llegarán?"
	return yamlfile.Version(embedding.Fingerprint(), termSet(sample))
}

// Statistics returns those of the indexed sections. The caller must not change them.
func (ix *Index) Statistics() Statistics { return Statistics{ix.sections, ix.sectionsWith} }

// Features returns those of the i'th section.
func (ix *Index) Features(i int) Features {
	e := ix.entries[i]
	f := Features{Meaning: make([]float32, len(e.whole)), Terms: map[string]float32{}}
	for d := range f.Meaning {
		f.Meaning[d] = (e.title[d] + e.whole[d]) / 2
	}
	for term := range e.terms {
		f.Terms[term] = 1
	}
	return f
}

// Features returns those of a query.
func (s Statistics) Features(query string) Features {
	f := Features{Meaning: embedding.Static().Vector(query), Terms: map[string]float32{}}
	for d := range f.Meaning {
		f.Meaning[d] *= 2.0 / 3
	}
	wanted, total := s.index(nil).weigh(embedding.Words(query))
	for _, w := range wanted {
		f.Terms[w.term] = float32(w.weight / max(total, 1) / 3)
	}
	return f
}

// Search ranks some of a folder's sections, given in the folder's order, as an Index of them all would.
func (s Statistics) Search(candidates []Section, query, language string) []Hit {
	return s.index(candidates).Search(query, language)
}

func (s Statistics) index(candidates []Section) *Index {
	ix := NewIndex(candidates)
	ix.sections, ix.sectionsWith = s.Sections, s.SectionsWith
	return ix
}

// Settled reports whether hits would stand, whatever other sections scored up to the ceiling.
func Settled(hits []Hit, ceiling float64) bool {
	const rounding = 1e-4 // a store adds float32s in its own order
	if len(hits) == maxHits {
		return ceiling+rounding < hits[maxHits-1].Score
	}
	return ceiling+rounding < minScore
}
