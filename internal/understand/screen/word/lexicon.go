package word

import (
	"bytes"
	_ "embed" // for the lexicon
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Concepts is a set of the lexicon's meanings, such as "drop" or "instruction".
// They are shared by all languages, so what is learned in one holds in the rest.
type Concepts uint64

// All yields each member of the set.
func (c Concepts) All() iter.Seq[Concepts] {
	return func(yield func(Concepts) bool) {
		for rest := c; rest != 0; {
			lowest := rest & -rest
			if !yield(lowest) {
				return
			}
			rest &^= lowest
		}
	}
}

// Named returns the concepts in a list such as "drop|disable". It panics on a
// name that the lexicon lacks, which is a mistake in the program.
func Named(list string) Concepts {
	return loadLexicon().named(list)
}

// Checksum identifies the lexicon's entries, whatever its comments and layout.
func Checksum() uint32 { return loadLexicon().checksum }

//go:embed lexicon.txt
var lexiconSource string

var loadLexicon = sync.OnceValue(func() *lexicon { return parseLexicon(lexiconSource) })

// A lexicon is a trie of folded entries. Spaces are no part of an entry, so one
// walk finds "set aside", "ig nore" and "i g n o r e" alike.
type lexicon struct {
	names    []string   // of the concepts, by their bits
	labels   []byte     // by node: the byte that leads to it
	children []node     // by node: its first child. Its children end where the next node's start.
	concepts []Concepts // by node; none where no entry ends
	checksum uint32
}

type node int

const root node = 0

func parseLexicon(source string) *lexicon {
	lex := &lexicon{}
	entries := map[string]Concepts{}
	var concept Concepts
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "#")
		for field := range strings.FieldsSeq(line) {
			lex.checksum = crc32.Update(lex.checksum, crc32.IEEETable, []byte(field))
			if name, ok := strings.CutPrefix(field, "@"); ok {
				concept = 1 << len(lex.names)
				lex.names = append(lex.names, name)
				continue
			}
			stem, endings, _ := strings.Cut(strings.ReplaceAll(field, "_", ""), "/")
			for ending := range strings.SplitSeq(endings, ",") {
				entries[fold(stem+ending)] |= concept
			}
		}
	}
	lex.buildTrie(entries)
	return lex
}

// buildTrie numbers the nodes breadth first, so that the children of each node are adjacent.
func (lex *lexicon) buildTrie(entries map[string]Concepts) {
	type subtree struct {
		depth   int
		entries []string // sorted, and equal in their first depth bytes
	}
	queue := []subtree{{depth: 0, entries: slices.Sorted(maps.Keys(entries))}}
	lex.labels = []byte{0}
	nextNode := root + 1
	for ; len(queue) > 0; queue = queue[1:] {
		depth, rest := queue[0].depth, queue[0].entries
		var endingHere Concepts
		if len(rest) > 0 && len(rest[0]) == depth {
			endingHere = entries[rest[0]]
			rest = rest[1:]
		}
		lex.concepts = append(lex.concepts, endingHere)
		lex.children = append(lex.children, nextNode)
		for len(rest) > 0 {
			label := rest[0][depth]
			sharing := 1 // how many entries go on with that label
			for sharing < len(rest) && rest[sharing][depth] == label {
				sharing++
			}
			lex.labels = append(lex.labels, label)
			queue = append(queue, subtree{depth: depth + 1, entries: rest[:sharing]})
			rest = rest[sharing:]
			nextNode++
		}
	}
	lex.children = append(lex.children, nextNode) // where the last node's children end
}

// walk follows s from a node. It returns root if no entry goes on that way.
func (lex *lexicon) walk(at node, s string) node {
	for i := range len(s) {
		first := lex.children[at]
		child := bytes.IndexByte(lex.labels[first:lex.children[at+1]], s[i])
		if child < 0 {
			return root
		}
		at = first + node(child)
	}
	return at
}

func (lex *lexicon) lookup(s string) Concepts {
	return lex.concepts[lex.walk(root, s)]
}

// longestPrefix returns the length of the longest entry that starts s.
func (lex *lexicon) longestPrefix(s string) (n int) {
	at := root
	for i := range len(s) {
		at = lex.walk(at, s[i:i+1])
		if at == root {
			break
		}
		if lex.concepts[at] != 0 {
			n = i + 1
		}
	}
	return n
}

func (lex *lexicon) named(list string) (set Concepts) {
	for name := range strings.SplitSeq(list, "|") {
		i := slices.Index(lex.names, name)
		if i < 0 {
			panic(fmt.Sprintf("word: no concept %q in the lexicon", name))
		}
		set |= 1 << i
	}
	return set
}
