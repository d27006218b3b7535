// Package yamlfile reads the operator's YAML and reports mistakes in it by file and line.
//
// A Node is a place in a file, and a Problem is a mistake at one. Code that checks a file records each problem at its node
// and carries on, so that one run reports them all. A spec is a struct that a node is decoded into.
package yamlfile

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// A Node is a place in a file. A key or an item that is absent has a Node too, with the line of its parent.
type Node struct {
	problems *Problems
	file     string
	line     int
	node     ast.Node
}

// at returns another node of the same file, on the line where position starts.
func (n Node) at(node, position ast.Node) Node {
	n.node = node
	n.line = position.GetToken().Position.Line
	return n
}

func (n Node) String() string { return fmt.Sprintf("%s:%d", n.file, n.line) }

// Line returns the line that the node starts on.
func (n Node) Line() int { return n.line }

// Text returns a scalar as it was written, or "" if the node is absent.
func (n Node) Text() string {
	switch node := n.node.(type) {
	case nil, *ast.NullNode:
		return ""
	case *ast.LiteralNode:
		return node.Value.Value
	default:
		return node.GetToken().Value
	}
}

// Present reports whether the file has this part, even with no value.
func (n Node) Present() bool { return n.node != nil }

// Keys returns a mapping's keys in the order of the file.
func (n Node) Keys() []string {
	var keys []string
	if mapping, ok := n.node.(*ast.MappingNode); ok {
		for _, pair := range mapping.Values {
			keys = append(keys, pair.Key.GetToken().Value)
		}
	}
	return keys
}

// Key returns the value of one of a mapping's keys.
func (n Node) Key(name string) Node {
	if mapping, ok := n.node.(*ast.MappingNode); ok {
		for _, pair := range mapping.Values {
			if pair.Key.GetToken().Value == name {
				return n.at(pair.Value, pair.Key)
			}
		}
	}
	n.node = nil
	return n
}

// Index returns one of a sequence's items.
func (n Node) Index(i int) Node {
	if sequence, ok := n.node.(*ast.SequenceNode); ok && i < len(sequence.Values) {
		return n.at(sequence.Values[i], sequence.Values[i])
	}
	n.node = nil
	return n
}

// Decode fills v and reports whether it could. A key that v doesn't have is a problem.
func (n Node) Decode(v any) bool {
	if n.node == nil {
		return true
	}
	err := yaml.NodeToValue(n.node, v, yaml.Strict())
	if err != nil {
		n.reportYAMLError(err, "")
	}
	return err == nil
}

// Sorted ranges over a decoded mapping in the order of its keys, so that results are repeatable.
func Sorted[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
