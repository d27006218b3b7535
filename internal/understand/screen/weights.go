package screen

import (
	"encoding/binary"
	"errors"

	"github.com/interlock/interlock/internal/understand/screen/feature"
)

const (
	// An entry is a uint32 id and an int16 weight. Ids ascend.
	entrySize = 6
	// Ids are hashes, so their top bits spread them evenly, about two to a bucket.
	bucketBits = 16
)

// weights finds a feature's weight in the embedded file. It doesn't copy the file, so processes share that memory.
type weights struct {
	entries []byte
	unit    float32
	starts  []int32 // the offset in entries at which each bucket starts, and then the end of the last
}

func indexWeights(entries []byte, unit float32) (weights, error) {
	w := weights{entries: entries, unit: unit, starts: make([]int32, 1<<bucketBits+1)}
	for at := 0; at < len(entries); at += entrySize {
		if at > 0 && w.idAt(at) <= w.idAt(at-entrySize) {
			return weights{}, errors.New("the weights are not in the order of their ids")
		}
		w.starts[bucket(w.idAt(at))+1] += entrySize
	}
	for b := range 1 << bucketBits {
		w.starts[b+1] += w.starts[b]
	}
	return w, nil
}

// of returns a feature's weight, or 0 if it has none.
func (w *weights) of(id feature.ID) float32 {
	b := bucket(id)
	for at := int(w.starts[b]); at < int(w.starts[b+1]); at += entrySize {
		if w.idAt(at) == id {
			return float32(int16(binary.LittleEndian.Uint16(w.entries[at+4:]))) * w.unit //nolint:gosec // the weight is signed
		}
	}
	return 0
}

func (w *weights) idAt(at int) feature.ID {
	return feature.ID(binary.LittleEndian.Uint32(w.entries[at:]))
}

func bucket(id feature.ID) int { return int(id >> (32 - bucketBits)) }
