package embedding

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
)

// A table's file, which train/embedding writes, is little-endian:
//
//	"ILEMBED", version  7 bytes, uint8
//	rows, dim           uint32 each
//	scales              float32 for each row
//	values              dim int8s for each row, to multiply by its scale
//	keys                a line for each row
//
// A line lists the spellings that share the row ("refund estorno reembolso"),
// or names a pair of earlier words ("top+up"). Frequent words come first.
const (
	magic      = "ILEMBED"
	version    = 1
	headerSize = len(magic) + 1 + 4 + 4
)

// parse indexes a table's file. The table points into it and copies nothing.
func parse(file string) (*Table, error) {
	if len(file) < headerSize || !strings.HasPrefix(file, magic) {
		return nil, errors.New("not an embedding table")
	}
	if v := file[len(magic)]; v != version {
		return nil, fmt.Errorf("the table has version %d, but this build reads version %d", v, version)
	}
	rows := uint64(uint32At(file, headerSize-8))
	dim := uint64(uint32At(file, headerSize-4))
	body := file[headerSize:]
	if rows == 0 || dim == 0 || rows > uint64(len(body))/(4+dim) {
		return nil, errors.New("the table is cut short")
	}
	table := &Table{
		dim:    int(dim),
		scales: body[:4*rows],
		values: body[4*rows : (4+dim)*rows],
	}
	keys := body[(4+dim)*rows:]
	if uint64(strings.Count(keys, "\n")) != rows || !strings.HasSuffix(keys, "\n") {
		return nil, errors.New("the table's keys don't match its rows")
	}
	table.index(keys)
	return table, nil
}

// index reads the keys, so that the row of a word or of a pair can be found.
func (t *Table) index(keys string) {
	t.words = newWordIndex(keys, strings.Count(keys, " ")+strings.Count(keys, "\n"))
	t.pairs = make(map[[2]row]row, strings.Count(keys, "+"))
	current := row(0)
	offset := 0 // in keys
	for line := range strings.SplitSeq(keys[:len(keys)-1], "\n") {
		if firstWord, secondWord, isPair := strings.Cut(line, "+"); isPair {
			first, _ := t.words.find(firstWord)
			second, _ := t.words.find(secondWord)
			t.pairs[[2]row{first, second}] = current
			offset += len(line) + 1
		} else {
			for word := range strings.SplitSeq(line, " ") {
				t.words.add(word, offset, current)
				offset += len(word) + 1
			}
		}
		current++
	}
}

// signed holds each byte's value as an int8, since a look-up is faster than converting.
var signed = func() (values [256]float32) {
	for b := range values {
		values[b] = float32(int8(b))
	}
	return values
}()

// add adds the vectors of rows to sum, in order. Taking four at once spares most of the loads and stores.
//
//go:norace
func (t *Table) add(sum []float32, rows []row) {
	for ; len(rows) >= 4; rows = rows[4:] {
		a, b := t.bytes(rows[0])[:len(sum)], t.bytes(rows[1])[:len(sum)]
		c, d := t.bytes(rows[2])[:len(sum)], t.bytes(rows[3])[:len(sum)]
		sa, sb, sc, sd := t.scale(rows[0]), t.scale(rows[1]), t.scale(rows[2]), t.scale(rows[3])
		for i, s := range sum {
			sum[i] = s + sa*signed[a[i]] + sb*signed[b[i]] + sc*signed[c[i]] + sd*signed[d[i]]
		}
	}
	for _, r := range rows {
		values, scale := t.bytes(r)[:len(sum)], t.scale(r)
		for i := range sum {
			sum[i] += scale * signed[values[i]]
		}
	}
}

func (t *Table) bytes(r row) string  { return t.values[int(r)*t.dim:] }
func (t *Table) scale(r row) float32 { return math.Float32frombits(uint32At(t.scales, 4*int(r))) }

func uint32At(s string, i int) uint32 {
	return binary.LittleEndian.Uint32([]byte(s[i : i+4]))
}
