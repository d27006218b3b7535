package mailtext

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A look is what an element's text inherits.
type look struct {
	hidden    bool
	tiny      bool // font size zero, which a child can undo
	quoted    bool
	signature bool
	verbatim  bool // line ends show
}

// within returns the look inside the element that t starts.
func (l look) within(t html.Token) look {
	switch t.DataAtom {
	case atom.Title, atom.Style, atom.Script, atom.Template, atom.Iframe:
		l.hidden = true
	case atom.Blockquote:
		l.quoted = true
	case atom.Pre:
		l.verbatim = true
	}
	for _, a := range t.Attr {
		switch a.Key {
		case "hidden":
			l.hidden = true
		case "style":
			l = l.styled(a.Val)
		case "class", "id":
			// Gmail's gmail_quote isn't here: it also holds answers between quotes.
			for name := range strings.FieldsSeq(a.Val) {
				switch name {
				case "yahoo_quoted", "protonmail_quote":
					l.quoted = true
				case "gmail_signature", "moz-signature", "Signature":
					l.signature = true
				}
			}
		}
	}
	return l
}

// styled applies an inline style. Style sheets are not read.
func (l look) styled(style string) look {
	for declaration := range strings.SplitSeq(strings.ToLower(style), ";") {
		property, value, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(declaration), "!important"), ":")
		value = strings.TrimSpace(value)
		switch strings.TrimSpace(property) {
		case "display", "visibility":
			l.hidden = l.hidden || value == "none" || value == "hidden"
		case "opacity":
			l.hidden = l.hidden || isZero(value)
		case "font-size":
			l.tiny = isZero(value)
		case "white-space":
			l.verbatim = strings.HasPrefix(value, "pre")
		}
	}
	return l
}

func isZero(length string) bool {
	n, err := strconv.ParseFloat(strings.TrimRight(length, "ptxrem%"), 64)
	return err == nil && n == 0
}

func isBlock(a atom.Atom) bool {
	switch a {
	case atom.P, atom.Div, atom.Blockquote, atom.Pre, atom.Hr, atom.Table, atom.Tr,
		atom.Ul, atom.Ol, atom.Li, atom.Dt, atom.Dd, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Section, atom.Article, atom.Header, atom.Footer, atom.Address, atom.Center:
		return true
	}
	return false
}

// isVoid reports whether an element has no content and no end tag.
func isVoid(a atom.Atom) bool {
	switch a {
	case atom.Br, atom.Hr, atom.Img, atom.Meta, atom.Link, atom.Input, atom.Col, atom.Area, atom.Base, atom.Wbr:
		return true
	}
	return false
}

// closesSibling reports whether an element ends where the next of its kind starts.
func closesSibling(a atom.Atom) bool {
	return a == atom.P || a == atom.Li || a == atom.Td || a == atom.Tr
}
