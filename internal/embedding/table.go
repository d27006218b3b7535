package embedding

import (
	"context"
	_ "embed"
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
	words          map[string]row
	pairs          map[[2]row]row
}

// A row is a position in a Table.
type row int32

// Dim returns the number of values in a vector.
func (t *Table) Dim() int { return t.dim }

// Vector returns the unit vector of text, or zeros if no word of it is known.
func (t *Table) Vector(text string) []float32 {
	sum := make([]float32, t.dim)
	rows := t.tokenize(text)
	for i, r := range rows {
		t.add(sum, r)
		if i == 0 {
			continue
		}
		if pair, ok := t.pairs[[2]row{rows[i-1], r}]; ok {
			t.add(sum, pair)
		}
	}
	Normalize(sum)
	return sum
}

// Embed returns the [Table.Vector] of each text. It never fails.
func (t *Table) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = t.Vector(text)
	}
	return vectors, nil
}
