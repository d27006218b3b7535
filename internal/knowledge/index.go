package knowledge

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/interlock/interlock/internal/embedding"
)

const (
	// minScore is the least that counts as an answer. A customer is better off with a person than a wrong page.
	minScore = 0.42
	maxHits  = 3
	// stemLetters makes "refunds" and "refunded" one term, in any language that inflects by suffix.
	stemLetters = 5
)

// An Index ranks sections by their words and by their meaning. It is safe for concurrent use.
type Index struct {
	entries []entry
	// sections is the size of the whole folder, of which entries may be a part.
	sections int
	// sectionsWith counts the sections that hold each term.
	sectionsWith map[string]int
}

type entry struct {
	Section
	terms        map[string]bool
	title, whole []float32
}

// NewIndex indexes sections.
func NewIndex(sections []Section) *Index {
	ix := &Index{sections: len(sections), sectionsWith: map[string]int{}}
	for _, s := range sections {
		whole := s.Title + "\n" + s.Text
		e := entry{s, terms(whole), embedding.Static().Vector(s.Title), embedding.Static().Vector(whole)}
		for term := range e.terms {
			ix.sectionsWith[term]++
		}
		ix.entries = append(ix.entries, e)
	}
	return ix
}

func terms(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range embedding.Words(text) {
		if letters := []rune(word); len(letters) > 2 {
			set[string(letters[:min(len(letters), stemLetters)])] = true
		}
	}
	return set
}

// Search returns the sections that answer a query, best first. An empty language means any.
// The result depends only on the arguments, so the executor finds what the sandbox found.
func (ix *Index) Search(query, language string) []Hit {
	if len(ix.entries) == 0 {
		return nil
	}
	var hits []Hit
	wanted, vector := slices.Sorted(maps.Keys(terms(query))), embedding.Static().Vector(query)
	for _, e := range ix.entries {
		if language != "" && e.Language != language {
			continue
		}
		meaning := float64(embedding.Dot(vector, e.title)+embedding.Dot(vector, e.whole)) / 2
		if score := (2*meaning + ix.coverage(wanted, e)) / 3; score >= minScore {
			hits = append(hits, Hit{e.Section, score})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), maxHits)]
}

// coverage is the share of the query's terms that the entry has, with rare terms weighing more.
func (ix *Index) coverage(wanted []string, e entry) float64 {
	var found, total float64
	for _, term := range wanted {
		weight := ix.weight(term)
		if total += weight; e.terms[term] {
			found += weight
		}
	}
	return found / max(total, 1)
}

func (ix *Index) weight(term string) float64 {
	return math.Log(1 + float64(ix.sections)/float64(max(1, ix.sectionsWith[term])))
}
