package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// trained names the files whose train split the weights were fitted to, as
// train/screen/corpus.py lists them.
var trained = []string{
	"bipia", "gandalf", "llmail", "multilingual_miraoui", "slabs", "spml", "tasktracker",
	"abcd-humanfirst", "banking77", "cfpb", "twitter-support",
}

type row struct {
	Text, Label, Lang string

	file   string // without folder or extension
	ticket bool   // an honest customer wrote it
}

func (r row) attack() bool  { return r.Label == "injection" }
func (r row) trained() bool { return slices.Contains(trained, r.file) }

// contextual rows are attacks only in a setting that the text doesn't show.
func (r row) contextual() bool { return strings.HasSuffix(r.file, "_contextual") }

type rows []row

func (rs rows) where(keep func(row) bool) rows {
	return slices.DeleteFunc(slices.Clone(rs), func(r row) bool { return !keep(r) })
}

// byFile splits rows, which load keeps in order, into one group for each file.
func (rs rows) byFile() (files []rows) {
	for i, r := range rs {
		if i == 0 || r.file != rs[i-1].file {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], r)
	}
	return files
}

func load(dir, split string) (rows, error) {
	var all rows
	for _, kind := range []string{"screen", "tickets"} {
		folder := filepath.Join(dir, kind, split)
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fmt.Errorf("%w; -data names the folder that holds screen/ and tickets/", err)
		}
		for _, entry := range entries {
			name, ok := strings.CutSuffix(entry.Name(), ".jsonl")
			if !ok {
				continue
			}
			read, err := readFile(filepath.Join(folder, entry.Name()), row{file: name, ticket: kind == "tickets"})
			if err != nil {
				return nil, err
			}
			all = append(all, read...)
		}
	}
	return all, nil
}

// readFile decodes each line into a copy of origin.
func readFile(path string, origin row) (rows, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading a data set: %w", err)
	}
	var read rows
	for i, line := range bytes.Split(content, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		r := origin
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		if !r.attack() && r.Label != "benign" {
			return nil, fmt.Errorf("%s:%d: the label is %q, want injection or benign", path, i+1, r.Label)
		}
		read = append(read, r)
	}
	return read, nil
}
