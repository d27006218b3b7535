// Package source reads the operator's YAML and reports mistakes in it by file and line.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// A Problem is one mistake. Its message says the fix.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (p Problem) String() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message) }

// Problems collects mistakes, so that one run reports them all.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the distinct problems in file order, or nil if there are none.
func (ps *Problems) Err() error {
	if len(*ps) == 0 {
		return nil
	}
	return Problems(slices.Compact(slices.SortedFunc(slices.Values(*ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})))
}

// File returns the first line of a file, as a place to report problems.
func (ps *Problems) File(name string) Node { return Node{problems: ps, file: name, line: 1} }

// A Node is a place in a file. Stepping to a part that is absent keeps the nearest line.
type Node struct {
	problems *Problems
	file     string
	line     int
	node     ast.Node
}

func (n Node) at(node, position ast.Node) Node {
	n.node, n.line = node, position.GetToken().Position.Line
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

// Into returns the same place, with its problems going to another collection.
func (n Node) Into(problems *Problems) Node {
	n.problems = problems
	return n
}

// Key steps into a mapping.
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

// Index steps into a sequence.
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
		n.report(err, "")
	}
	return err == nil
}

// Errorf records a problem at this place.
func (n Node) Errorf(format string, args ...any) {
	*n.problems = append(*n.problems, Problem{n.file, n.line, fmt.Sprintf(format, args...)})
}

// Check records err, if there is one, and reports whether all is well.
func (n Node) Check(err error) bool {
	if err != nil {
		n.Errorf("%v", err)
	}
	return err == nil
}

// Watch returns a function that reports whether no problem has been recorded since.
func (n Node) Watch() (clean func() bool) {
	before := len(*n.problems)
	return func() bool { return len(*n.problems) == before }
}

// report records an error of the YAML library. The advice is for one that has none of its own.
func (n Node) report(err error, advice string) {
	located, ok := errors.AsType[yaml.Error](err)
	if !ok || located.GetToken() == nil {
		n.Check(err)
		return
	}
	n.line = located.GetToken().Position.Line
	message := located.GetMessage()
	switch cause := located.(type) {
	case *yaml.UnknownFieldError:
		advice = "; check its spelling and indentation"
	case *yaml.TypeError:
		message = fmt.Sprintf("expected a value of type %s here", cause.DstType.Kind())
	default:
		if strings.Contains(message, "already defined") {
			advice = "; remove one, or put --- between two declarations"
		} else if strings.Contains(message, "\t") {
			message, advice = "YAML allows no tab here", "; indent with spaces"
		}
	}
	n.Errorf("%s%s", message, advice)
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

// Choices lists a map's keys, for a message that says what would have been right.
func Choices[V any](m map[string]V) string {
	if len(m) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}
