package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/interlock/interlock/internal/understand/intent"
)

// A set is one upstream data set. Its out-of-scope rows are never learnt from.
type set struct {
	name                   string
	train, dev, outOfScope []intent.Example
}

func loadSets(dir string, names []string) ([]set, error) {
	var sets []set
	for _, name := range names {
		train, err := loadRows(filepath.Join(dir, "intents", name, "train.jsonl"))
		if err != nil {
			return nil, err
		}
		dev, err := loadRows(filepath.Join(dir, "intents", name, "dev.jsonl"))
		if err != nil {
			return nil, err
		}
		loaded := set{name: name}
		loaded.train, _ = partition(train, inScope)
		loaded.dev, loaded.outOfScope = partition(dev, inScope)
		sets = append(sets, loaded)
	}
	return sets, nil
}

func inScope(e intent.Example) bool { return e.Intent != "oos" && e.Intent != "NO_NODES_DETECTED" }

func loadRows(path string) ([]intent.Example, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading a data set: %w", err)
	}
	defer file.Close()
	var rows []intent.Example
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row intent.Example
		if err := decoder.Decode(&row); err != nil {
			return nil, fmt.Errorf("%s, row %d: %w", path, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows", path)
	}
	return rows, nil
}

func partition(rows []intent.Example, keep func(intent.Example) bool) (kept, rest []intent.Example) {
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row)
		} else {
			rest = append(rest, row)
		}
	}
	return kept, rest
}

// tenEach draws ten examples of each intent, or all that it has.
func tenEach(rows []intent.Example, seed int) []intent.Example {
	rows = slices.Clone(rows)
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	counts := map[string]int{}
	kept, _ := partition(rows, func(e intent.Example) bool {
		counts[e.Intent]++
		return counts[e.Intent] <= 10
	})
	return kept
}
