package mailtext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Plain text has angle brackets too, as in <ana@example.com>, so only tags that
// mail uses count as markup.
var (
	layoutTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<(?i:!doctype html|html[\s>]|body[\s>]|br\s*/?>|(?:p|div)(?:>|\s+[\w-]+=)|` +
			`/(?:p|div|table|blockquote|li|h[1-6]|pre)>)`)
	})
	inlineTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`</(?i:span|a|b|i|u|em|strong|font|style|script)>`)
	})
)

func isHTML(body string) bool {
	return layoutTag().MatchString(body) || inlineTag().MatchString(body)
}

// visibleText renders HTML as a mail program writes a plain part: a line for
// each block, "> " before quotes and "--" before a signature.
//
// It works on tokens because building a tree takes quadratic time on hostile
// nesting, or refuses it.
func visibleText(source string) string {
	// Without layout tags, the line ends are the only layout there is.
	root := element{appearance: appearance{verbatim: !layoutTag().MatchString(source)}}
	p := page{open: []element{root}, count: map[string]int{}}
	tokens := html.NewTokenizer(strings.NewReader(source))
	for {
		switch tokens.Next() {
		case html.ErrorToken:
			return p.out.String()
		case html.TextToken:
			p.write(string(tokens.Text()))
		case html.StartTagToken, html.SelfClosingTagToken:
			p.start(tokens.Token())
		case html.EndTagToken:
			p.end(tokens.Token())
		case html.CommentToken, html.DoctypeToken:
		}
	}
}

// A page is the text rendered so far, and the elements still open.
type page struct {
	out     strings.Builder
	midLine bool           // the current line has text
	space   bool           // a space is due before more text
	open    []element      // the root, then each open element
	count   map[string]int // open elements by name, so a stray end tag costs nothing
}

type element struct {
	name string
	appearance
}

func (p *page) top() element { return p.open[len(p.open)-1] }

func (p *page) start(tag html.Token) {
	if tag.Data == p.top().name && closesSibling(tag.DataAtom) {
		p.end(tag)
	}
	e := element{name: tag.Data, appearance: p.top().inside(tag)}
	switch {
	case e.hidden:
	case tag.DataAtom == atom.Br:
		p.newLine()
	case isBlock(tag.DataAtom):
		p.endLine()
	case tag.DataAtom == atom.Td, tag.DataAtom == atom.Th:
		p.space = true
	}
	startsSignature := e.signature && !p.top().signature
	if startsSignature && !e.quoted && !e.hidden {
		p.endLine()
		p.out.WriteString("--\n")
	}
	if !isVoid(tag.DataAtom) {
		p.open = append(p.open, e)
		p.count[e.name]++
	}
}

// end closes the innermost element with the tag's name, and all within it.
func (p *page) end(tag html.Token) {
	for p.count[tag.Data] > 0 {
		e := p.top()
		p.open = p.open[:len(p.open)-1]
		p.count[e.name]--
		if e.name != tag.Data {
			continue
		}
		if isBlock(tag.DataAtom) && !e.hidden {
			p.endLine()
		}
		return
	}
}

func (p *page) write(text string) {
	e := p.top()
	if e.hidden || e.tiny {
		return
	}
	for _, r := range text {
		switch {
		case r == '\n' && e.verbatim:
			p.newLine()
			continue
		case unicode.IsSpace(r):
			p.space = true
			continue
		case !p.midLine && e.quoted:
			p.out.WriteString("> ")
		case p.midLine && p.space:
			p.out.WriteByte(' ')
		}
		p.out.WriteRune(r)
		p.midLine = true
		p.space = false
	}
}

func (p *page) newLine() {
	p.out.WriteByte('\n')
	p.midLine = false
}

func (p *page) endLine() {
	if p.midLine {
		p.newLine()
	}
}
