package yamlfile

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Parse returns the documents of a YAML file, without the empty ones and with
// their aliases expanded. It returns none if the syntax is wrong.
func (ps *Problems) Parse(name, text string) []Node {
	top := ps.File(name)
	clean := top.Watch()
	tokens := top.tokenize(text)
	if !clean() {
		return nil
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		const advice = "; check the indentation, and put a value in double quotes if it holds a colon or starts with a quote or bracket"
		top.reportYAMLError(err, advice)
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

// tokenize returns the text's tokens, after correcting or reporting those that the parser would silently misread.
func (n Node) tokenize(text string) (tokens token.Tokens) {
	text = strings.TrimSuffix(text, "\n") + "\n" // the lexer drops a tag that ends the text
	for _, tok := range lexer.Tokenize(text) {
		switch tok.Type {
		case token.CommentType:
			continue
		case token.TagType: // `when: !paid` is a tag on an empty value
			n.line = tok.Position.Line
			n.Errorf("YAML reads %s as a tag and drops it; put the whole value in double quotes", tok.Value)
		case token.DocumentHeaderType: // drop a repeated ---, since the parser stops at an empty document
			if len(tokens) > 0 && tokens[len(tokens)-1].Type == tok.Type {
				continue
			}
		case token.IntegerType, token.BinaryIntegerType, token.OctetIntegerType, token.HexIntegerType, token.FloatType:
			if number := token.ToNumber(tok.Value); number != nil && fmt.Sprint(number.Value) != tok.Value {
				tok.Type = token.StringType // as a number, 010 would become 8, and 1.10 become 1.1
			}
		default:
		}
		tokens = append(tokens, tok)
	}
	return tokens
}
