package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// A Problem is one mistake. Its message says how to fix it.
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
	sorted := slices.SortedFunc(slices.Values(*ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return Problems(slices.Compact(sorted))
}

// File returns the first line of a file, as a place to report problems.
func (ps *Problems) File(name string) Node { return Node{problems: ps, file: name, line: 1} }

// Errorf records a problem at this place.
func (n Node) Errorf(format string, args ...any) {
	*n.problems = append(*n.problems, Problem{File: n.file, Line: n.line, Message: fmt.Sprintf(format, args...)})
}

// Check records err, if there is one, and reports whether it was nil.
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

// Into returns the same place, with its problems going to another collection.
func (n Node) Into(problems *Problems) Node {
	n.problems = problems
	return n
}

// reportYAMLError records an error of the YAML library. The advice is added to any error for which there is nothing more specific.
func (n Node) reportYAMLError(err error, advice string) {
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
			message = "YAML allows no tab here"
			advice = "; indent with spaces"
		}
	}
	n.Errorf("%s%s", message, advice)
}

// Choices lists a map's keys, for a message that says what would have been right.
func Choices[V any](m map[string]V) string {
	if len(m) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}
