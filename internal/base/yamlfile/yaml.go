package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/interlock/interlock/internal/base/limit"
)

// Parse returns the documents of a YAML file, without the empty ones and with
// their aliases spelt out. It returns none if the syntax is wrong.
func (ps *Problems) Parse(name, text string) []Node {
	top := ps.File(name)
	clean := top.Watch()
	tokens := top.tokenize(text)
	if !clean() {
		return nil
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		top.report(err, "; check the indentation, and put a value in double quotes if it holds a colon or starts with a quote or bracket")
		return nil
	}
	var docs []Node
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType && doc.Body.Type() != ast.NullType {
			e := expander{top: top, anchors: map[string]anchor{}}
			docs = append(docs, top.at(e.expand(doc.Body), doc.Body))
		}
	}
	if !clean() {
		return nil
	}
	return docs
}

// tokenize deals with what the parser would silently misread.
func (n Node) tokenize(text string) (tokens token.Tokens) {
	for _, t := range lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n") { // the lexer drops a tag that ends the text
		switch t.Type {
		case token.CommentType:
			continue
		case token.TagType: // `when: !paid` is a tag on an empty value
			n.line = t.Position.Line
			n.Errorf("YAML reads %s as a tag and drops it; put the whole value in double quotes", t.Value)
		case token.DocumentHeaderType: // the parser stops at an empty document
			if len(tokens) > 0 && tokens[len(tokens)-1].Type == t.Type {
				continue
			}
		case token.IntegerType, token.BinaryIntegerType, token.OctetIntegerType, token.HexIntegerType, token.FloatType:
			if number := token.ToNumber(t.Value); number != nil && fmt.Sprint(number.Value) != t.Value {
				t.Type = token.StringType // or 010 would become 8, and 1.10 become 1.1
			}
		default:
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// An expander replaces one document's aliases and merge keys with what they stand for.
type expander struct {
	top     Node
	anchors map[string]anchor
	// size counts the nodes so far, as if each alias were a copy.
	size int
}

type anchor struct {
	node ast.Node
	size int
}

// maxNodes keeps aliases from making a document larger than a file without them can be.
const maxNodes = limit.FileBytes / 4

func (e *expander) expand(node ast.Node) ast.Node {
	e.size++
	switch node := node.(type) {
	case *ast.AnchorNode:
		before := e.size
		value := e.expand(node.Value)
		e.anchors[node.Name.GetToken().Value] = anchor{value, e.size - before}
		return value
	case *ast.AliasNode:
		name := node.Value.GetToken().Value
		switch a, known := e.anchors[name]; {
		case !known:
			e.top.at(node, node).Errorf("no &%s comes before *%[1]s in this document; if it is text, put it in double quotes", name)
		case e.size+a.size > maxNodes:
			e.top.at(node, node).Errorf("aliases make this document too large; divide it")
		default:
			e.size += a.size
			return a.node
		}
	case *ast.SequenceNode:
		for i, item := range node.Values {
			node.Values[i] = e.expand(item)
		}
	case *ast.MappingNode:
		node.Values = e.merge(node.Values)
	}
	return node
}

// merge gives a mapping's own keys precedence over merged ones, wherever the << stands.
func (e *expander) merge(pairs []*ast.MappingValueNode) []*ast.MappingValueNode {
	var all, merged []*ast.MappingValueNode
	taken := map[string]bool{}
	for _, pair := range pairs {
		pair.Value = e.expand(pair.Value)
		if !pair.Key.IsMergeKey() {
			all, taken[pair.Key.GetToken().Value] = append(all, pair), true
			continue
		}
		sources := []ast.Node{pair.Value}
		if list, ok := pair.Value.(*ast.SequenceNode); ok {
			sources = list.Values
		}
		for _, from := range sources {
			if mapping, ok := from.(*ast.MappingNode); ok {
				merged = append(merged, mapping.Values...)
			} else {
				e.top.at(pair, pair.Key).Errorf("<< takes the alias of a mapping, or a list of those")
			}
		}
	}
	return append(all, slices.DeleteFunc(merged, func(pair *ast.MappingValueNode) bool {
		key := pair.Key.GetToken().Value
		overridden := taken[key]
		taken[key] = true
		return overridden
	})...)
}
