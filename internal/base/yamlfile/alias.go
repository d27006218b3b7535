package yamlfile

import (
	"github.com/goccy/go-yaml/ast"

	"github.com/interlock/interlock/internal/base/limit"
)

// An expander replaces one document's aliases and merge keys with what they stand for.
type expander struct {
	top     Node
	anchors map[string]anchor
	// size counts the nodes so far, as if each alias were a copy.
	size int
}

// An anchor is a node that was named with &, and the number of nodes in it.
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
		target, known := e.anchors[name]
		switch {
		case !known:
			e.top.at(node, node).Errorf("no &%s comes before *%[1]s in this document; if it is text, put it in double quotes", name)
		case e.size+target.size > maxNodes:
			e.top.at(node, node).Errorf("aliases make this document too large; divide it")
		default:
			e.size += target.size
			return target.node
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
			all = append(all, pair)
			taken[pair.Key.GetToken().Value] = true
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
	for _, pair := range merged {
		if key := pair.Key.GetToken().Value; !taken[key] {
			all = append(all, pair)
			taken[key] = true
		}
	}
	return all
}
