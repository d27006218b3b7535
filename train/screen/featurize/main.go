// Featurize shows the trainer what the shipped screen sees in each text.
//
// It reads JSON strings and writes little-endian 32-bit words: the lexicon's
// checksum, then for each text
//
//	1 if a rule fired, else 0; the numbers of words, features and windows
//	the number of features of each word
//	the features
//	each window's first word, end, and scale as a float32
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"

	"github.com/interlock/interlock/internal/understand/screen/feature"
	"github.com/interlock/interlock/internal/understand/screen/reveal"
	"github.com/interlock/interlock/internal/understand/screen/rule"
	"github.com/interlock/interlock/internal/understand/screen/word"
)

func main() {
	if err := run(json.NewDecoder(os.Stdin), bufio.NewWriter(os.Stdout)); err != nil {
		log.Fatal(err)
	}
}

func run(in *json.Decoder, out *bufio.Writer) error {
	if err := binary.Write(out, binary.LittleEndian, word.Checksum()); err != nil {
		return fmt.Errorf("writing the checksum: %w", err)
	}
	for {
		var text string
		err := in.Decode(&text)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("reading texts: %w", err)
		}
		if err := binary.Write(out, binary.LittleEndian, encode(text)); err != nil {
			return fmt.Errorf("writing features: %w", err)
		}
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf("writing features: %w", err)
	}
	return nil
}

func encode(text string) []uint32 {
	var fired uint32
	var counts, features, windows []uint32
	for _, view := range reveal.Views(text) {
		words := word.Split(view)
		base := len(counts) // the number of words in earlier views
		if code, _ := rule.Find(view, words); code != "" {
			fired = 1
		}
		for i := range words {
			ids := feature.Append(nil, words, i)
			counts = append(counts, toUint32(len(ids)))
			for _, id := range ids {
				features = append(features, uint32(id))
			}
		}
		for w := range feature.Windows(words) {
			windows = append(windows, toUint32(base+w.From), toUint32(base+w.To), math.Float32bits(float32(w.Scale())))
		}
	}
	header := []uint32{fired, toUint32(len(counts)), toUint32(len(features)), toUint32(len(windows) / 3)}
	return slices.Concat(header, counts, features, windows)
}

func toUint32(n int) uint32 {
	return uint32(n) //nolint:gosec // Counts within one text are far below 2³².
}
