package knowledge

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/understand/embedding"
)

const (
	// minScore is the lowest score that counts as an answer. A customer is better off with a person than a wrong page.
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

// An entry is a section with its terms and its two embeddings: one of its title, and one of its title and text.
type entry struct {
	Section
	terms                    map[string]bool
	titleVector, wholeVector []float32
}

// A Hit is a section that answers a query. Its score is at most 1.
type Hit struct {
	Section
	Score float64
}

// NewIndex indexes sections.
func NewIndex(sections []Section) *Index {
	index := &Index{sections: len(sections), sectionsWith: map[string]int{}}
	for _, section := range sections {
		whole := section.Title + "\n" + section.Text
		indexed := entry{
			Section:     section,
			terms:       termSet(whole),
			titleVector: embedding.Static().Vector(section.Title),
			wholeVector: embedding.Static().Vector(whole),
		}
		for term := range indexed.terms {
			index.sectionsWith[term]++
		}
		index.entries = append(index.entries, indexed)
	}
	return index
}

// terms returns the stems of words, sorted and without repeats.
func terms(words []string) []string {
	stems := make([]string, 0, len(words))
	for _, word := range words {
		if utf8.RuneCountInString(word) > 2 {
			stems = append(stems, stem(word))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// stem returns the first stemLetters letters of a word.
func stem(word string) string {
	letters := 0
	for i := range word {
		letters++
		if letters > stemLetters {
			return word[:i]
		}
	}
	return word
}

func termSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, term := range terms(embedding.Words(text)) {
		set[term] = true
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
	words := embedding.Words(query)
	vector := embedding.Static().EmbedWords(words)[0]
	wanted, total := ix.weigh(words)
	for _, e := range ix.entries {
		if language != "" && e.Language != language {
			continue
		}
		meaning := float64(embedding.Dot(vector, e.titleVector)+embedding.Dot(vector, e.wholeVector)) / 2
		sharedTerms := e.weightOf(wanted) / max(total, 1)
		// Meaning counts twice as much as terms. Statistics.Features must use the same proportions.
		score := (2*meaning + sharedTerms) / 3
		if score >= minScore {
			hits = append(hits, Hit{Section: e.Section, Score: score})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), maxHits)]
}

// A weightedTerm is a term of a query. The rarer it is, the more it weighs.
type weightedTerm struct {
	term   string
	weight float64
}

// weigh returns the terms of a query's words, and their total weight.
func (ix *Index) weigh(words []string) (wanted []weightedTerm, total float64) {
	wanted = make([]weightedTerm, 0, len(words))
	for _, term := range terms(words) {
		weight := math.Log(1 + float64(ix.sections)/float64(max(1, ix.sectionsWith[term])))
		wanted = append(wanted, weightedTerm{term, weight})
		total += weight
	}
	return wanted, total
}

// weightOf adds up the weights of the wanted terms that the entry has.
func (e entry) weightOf(wanted []weightedTerm) (found float64) {
	for _, w := range wanted {
		if e.terms[w.term] {
			found += w.weight
		}
	}
	return found
}
