package screen

import (
	"bytes"
	_ "embed" // for the weights
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/interlock/interlock/internal/understand/screen/feature"
	"github.com/interlock/interlock/internal/understand/screen/word"
)

//go:embed weights.bin
var weightFile []byte

var loadModel = sync.OnceValue(func() *model {
	m, err := parseModel(weightFile)
	if err != nil {
		panic(fmt.Sprintf("screen: embedded weights: %v; rebuild them with train/screen", err))
	}
	return m
})

// A model is a logistic regression over the features of one window.
type model struct {
	lexicon uint32  // checksum of the lexicon that it was fitted with
	bias    float64 // includes the threshold: a window is flagged from zero up
	weights weights
}

// The weight file is little-endian: a header, then Count entries.
type weightHeader struct {
	Magic   [4]byte
	Version uint32
	Lexicon uint32
	Count   uint32
	Bias    float32
	Unit    float32 // what an entry's weight of 1 stands for
}

const (
	weightMagic = "ILSC"
	// weightVersion changes with the layout, the features or the windows.
	weightVersion = 2
)

func parseModel(file []byte) (*model, error) {
	var header weightHeader
	reader := bytes.NewReader(file)
	err := binary.Read(reader, binary.LittleEndian, &header)
	switch {
	case err != nil || string(header.Magic[:]) != weightMagic:
		return nil, errors.New("not a weight file")
	case header.Version != weightVersion:
		return nil, fmt.Errorf("format version %d, want %d", header.Version, weightVersion)
	case int64(reader.Len()) != int64(header.Count)*entrySize:
		return nil, fmt.Errorf("%d bytes can't hold exactly %d weights", reader.Len(), header.Count)
	}
	indexed, err := indexWeights(file[len(file)-reader.Len():], header.Unit)
	if err != nil {
		return nil, err
	}
	return &model{lexicon: header.Lexicon, bias: float64(header.Bias), weights: indexed}, nil
}

// worst returns the window that looks most like an attack, and its score.
func (m *model) worst(words []word.Word) (window []word.Word, score float64) {
	sums := make([]float64, len(words)+1) // running totals: a window costs one subtraction
	var ids []feature.ID
	for i := range words {
		ids = feature.Append(ids[:0], words, i)
		sums[i+1] = sums[i]
		for _, id := range ids {
			sums[i+1] += float64(m.weights.of(id))
		}
	}
	logit := math.Inf(-1)
	for w := range feature.Windows(words) {
		if z := m.bias + (sums[w.To]-sums[w.From])*w.Scale(); z > logit {
			window, logit = words[w.From:w.To], z
		}
	}
	return window, 1 / (1 + math.Exp(-logit))
}
