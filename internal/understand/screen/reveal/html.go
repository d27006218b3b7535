package reveal

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// splitHTML separates the text of a document from its comments and attributes.
// Styles are never applied, so hidden text is read like any other. Plain text
// comes back as prose.
func splitHTML(text string) (prose, markup string) {
	if !strings.ContainsAny(text, "<&") {
		return text, ""
	}
	var body, rest strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(text))
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			body.WriteString(html.UnescapeString(string(tokens.Raw()))) // a tag that never closed
			return body.String(), rest.String()
		case html.TextToken:
			body.Write(tokens.Text())
		case html.CommentToken, html.DoctypeToken:
			rest.Write(tokens.Text())
			rest.WriteString(paragraph)
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // or <textarea> would hide markup and entities
			raw := string(tokens.Raw())
			name, _ := tokens.TagName()
			element := atom.Lookup(name)
			if element == 0 {
				// Not HTML: a made-up delimiter, or words in angle brackets.
				body.WriteString(html.UnescapeString(raw))
				continue
			}
			body.WriteString(separator(element))
			if attributes := strings.Trim(raw, "</>")[len(name):]; attributes != "" {
				rest.WriteString(valueBreaks.Replace(html.UnescapeString(attributes)))
				rest.WriteString(paragraph)
			}
		}
	}
}

// valueBreaks gives each quoted attribute value a paragraph of its own. The
// raw tag is used because a parser drops repeated and end-tag attributes.
var valueBreaks = strings.NewReplacer(`="`, paragraph, `='`, paragraph, `" `, paragraph)

func separator(element atom.Atom) string {
	switch element {
	case atom.Br:
		return "\n"
	case atom.P, atom.Div, atom.Li, atom.Td, atom.Th, atom.Blockquote, atom.Pre, atom.Hr, atom.Title,
		atom.Script, atom.Style, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return paragraph
	default:
		return " "
	}
}
