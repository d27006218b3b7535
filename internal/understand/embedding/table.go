package embedding

import (
	"context"
	_ "embed"
	"math"
	"sync"
)

// A string stays in the binary's read-only pages, which processes share and
// the system loads on demand.
//
//go:embed table.bin
var tableFile string

var static = sync.OnceValue(func() *Table {
	t, err := parse(tableFile)
	if err != nil {
		panic("embedding: table.bin: " + err.Error()) // a broken build, which any test shows
	}
	return t
})

// Static returns the embedded table. The first call indexes its words.
func Static() *Table { return static() }

// A Table holds a vector for each word it knows, and for common pairs of words.
// A text's vector is their sum.
type Table struct {
	dim            int
	scales, values string
	words          *wordIndex
	pairs          map[[2]row]row
}

// A row is a position in a Table.
type row int32

// Dim returns the number of values in a vector.
func (t *Table) Dim() int { return t.dim }

// Vector returns the unit vector of text, or zeros if it has no words.
func (t *Table) Vector(text string) []float32 { return t.EmbedWords(Words(text))[0] }

// EmbedWords returns the [Table.Vector] of texts that are split into [Words] already.
func (t *Table) EmbedWords(texts ...[]string) [][]float32 {
	vectors := make([][]float32, len(texts))
	typos := corrections{}
	for i, words := range texts {
		vectors[i] = t.sum(t.tokenize(words, typos))
	}
	return vectors
}

// sum returns the unit vector of a text, from the rows of its known words, their pairs, and its unknown words.
func (t *Table) sum(rows []row, unknown []string) []float32 {
	sum := make([]float32, t.dim)
	for _, word := range unknown {
		addSpelling(sum, word)
	}
	addends := make([]row, 0, 2*len(rows))
	for i, r := range rows {
		addends = append(addends, r)
		if i == 0 {
			continue
		}
		if pair, ok := t.pairs[[2]row{rows[i-1], r}]; ok {
			addends = append(addends, pair)
		}
	}
	t.add(sum, addends)
	Normalize(sum)
	return sum
}

// addSpelling adds a vector for a word that the table lacks, by hashing each three
// adjacent letters. The vector carries no meaning, but is close to that of a similar
// spelling: enough for a product's name, or a language that the table doesn't know.
func addSpelling(sum []float32, word string) {
	const (
		length = 0.6 // most words' vectors have about 1
		spread = 4   // values touched by three letters
	)
	letters := []rune(" " + word + " ")
	step := float32(length / math.Sqrt(float64(spread*(len(letters)-2))))
	for i := range len(letters) - 2 {
		hash := uint64(letters[i])<<42 | uint64(letters[i+1])<<21 | uint64(letters[i+2])
		for range spread {
			hash = (hash ^ hash>>29) * 0x9e3779b97f4a7c15
			position := (hash >> 32) % uint64(len(sum))
			sign := float32(hash>>31&1)*2 - 1
			sum[position] += step * sign
		}
	}
}

// Embed returns the [Table.Vector] of each text. It never fails.
func (t *Table) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = t.Vector(text)
	}
	return vectors, nil
}
